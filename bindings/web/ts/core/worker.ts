// The script of the Worker. Where there is no page, it is imported for its `server` instead.

import { fromBase64, inflate } from "../bytes.js";
import { LifewarpError, messageOf } from "./errors.js";
import type { Build, FromWorker, ToWorker } from "./protocol.js";
import { Server } from "./server.js";

/** In `lifewarp.html` the page sends the module, since there is nowhere to fetch it from. */
let packedWasm = "";

async function load(build: Build): Promise<BufferSource> {
  if (IS_ONE_FILE) return (await inflate(fromBase64(packedWasm), Infinity)).arrayBuffer();
  const url =
    build === "full"
      ? new URL("./full.wasm", import.meta.url)
      : new URL("./small.wasm", import.meta.url);
  if (url.protocol === "file:") {
    return globalThis.process.getBuiltinModule("node:fs/promises").readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave the status ${response.status}`);
  return response.arrayBuffer();
}

export const server = new Server(load);

function send(message: FromWorker, transfer: Transferable[] = []) {
  postMessage(message, { transfer });
}

async function receive({ data }: MessageEvent<ToWorker>) {
  if ("packedWasm" in data) {
    packedWasm = data.packedWasm;
    return;
  }
  const { serial, call } = data;
  try {
    const answer = await server.answer(call);
    send({ serial, answer }, [answer.bitmap ?? answer.bytes.buffer]);
  } catch (error) {
    const kind = error instanceof LifewarpError ? error.kind : "failed";
    send({ serial, error: { kind, message: messageOf(error) } });
  }
}

// The name tells our own Worker from one of the user's that has imported the module.
if (Reflect.get(globalThis, "name") === "lifewarp") {
  addEventListener("message", receive);
  send("ready");
}
