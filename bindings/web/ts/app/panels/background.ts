// Long jobs on a copy of the pattern. Each has a Worker of its own, so the pattern goes on running
// meanwhile, and the job can be stopped at any moment.

import { WorkerConnection } from "../../core/connection.js";
import { Simulation } from "../../simulation.js";
import type { App, Snapshot } from "../app.js";

/** Resolves to what `job` returns, or to `undefined` if `signal` has stopped it. */
export async function onACopy<Value>(
  app: App,
  of: Snapshot,
  signal: AbortSignal,
  job: (copy: Simulation) => Promise<Value>,
): Promise<Value | undefined> {
  const connection = new WorkerConnection();
  signal.addEventListener("abort", () => connection.close());
  try {
    const { file } = await app.snapshot(of, "copy.lwc");
    signal.throwIfAborted();
    if (!app.mayUseGpu) await connection.call({ build: "full", request: { offerGpu: null } });
    return await job(await Simulation.startOn(connection, { source: { file: file.name } }, [file]));
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  } finally {
    connection.close();
  }
}
