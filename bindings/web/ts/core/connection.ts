// Carries calls to the engine. In a page it is in a Worker, so that the page is never blocked.

import { LifewarpError } from "./errors.js";
import type { Answer, Call, FromWorker, ToWorker } from "./protocol.js";
import { startWorker } from "./start-worker.js";

export interface Connection {
  call<Value>(call: Call): Promise<Answer<Value>>;
}

interface Waiting {
  resolve(answer: Answer<never>): void;
  reject(error: Error): void;
}

/** A Worker of its own, which starts with the first call. */
export class WorkerConnection implements Connection {
  #worker: Worker | undefined;
  /** Calls that were made before the Worker was listening. It is `undefined` once it is. */
  #unsent: ToWorker[] | undefined;
  readonly #waiting = new Map<number, Waiting>();
  #lastSerial = 0;
  #isClosed = false;

  call<Value>(call: Call): Promise<Answer<Value>> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw new LifewarpError("lost", "the job was stopped");
      const worker = this.#worker ?? this.#start();
      const message = { serial: ++this.#lastSerial, call };
      if (this.#unsent) this.#unsent.push(message);
      else worker.postMessage(message);
      this.#waiting.set(message.serial, { resolve, reject });
    });
  }

  #start(): Worker {
    const { worker, firstMessages } = startWorker();
    [this.#worker, this.#unsent] = [worker, firstMessages];
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data === "ready") {
        for (const message of this.#unsent ?? []) worker.postMessage(message);
        this.#unsent = undefined;
        return;
      }
      const waiting = this.#waiting.get(data.serial);
      this.#waiting.delete(data.serial);
      if ("error" in data) waiting?.reject(new LifewarpError(data.error.kind, data.error.message));
      else waiting?.resolve(data.answer as Answer<never>);
    };
    worker.onerror = ({ message }) => {
      const why = message || "its Worker was not found, or the page's policy forbids it";
      const kind = this.#unsent ? "failed" : "lost";
      this.#stop(new LifewarpError(kind, `the engine could not run: ${why}`));
    };
    return worker;
  }

  /** Ends the Worker for good, whatever it is doing. */
  close() {
    this.#isClosed = true;
    this.#stop(new LifewarpError("lost", "the job was stopped"));
  }

  #stop(reason: Error) {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }
}

/** The engine on the caller's own thread, for Node and for a Worker that has imported the module. */
class DirectConnection implements Connection {
  async call<Value>(call: Call): Promise<Answer<Value>> {
    const { server } = await import("./worker.js");
    // A long run is many calls, and timers and input get their turn between them.
    await new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));
    return (await server.answer(call)) as Answer<Value>;
  }
}

/** The connection that every viewer and simulation on a page shares. */
export const shared: Connection =
  IS_ONE_FILE || typeof document === "object" ? new WorkerConnection() : new DirectConnection();

let lastId = 0;

/** A number for a simulation or an editor. None is used twice, even after the engine has restarted. */
export function newId(): number {
  return ++lastId;
}

/**
 * The memory that a pattern may take. A browser kills a page that takes too much, with no warning,
 * and says little or nothing of how much that is.
 */
export function defaultMaxMemory(): number {
  const GIB = 2 ** 30;
  const deviceGib = Number(Reflect.get(globalThis.navigator ?? {}, "deviceMemory") ?? 4);
  return Math.round(Math.min(1.5, deviceGib / 4) * GIB);
}
