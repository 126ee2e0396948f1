// How calls and answers travel. The requests in them are defined in Rust, in the library's `src/web/`.
//
// A page sends a `Call` through a `Connection` to the `Server` in its Worker, which passes the request
// to an `Instance` of the WebAssembly module. Where there is no page, there is no Worker either.
// Numbers that may not fit in a double travel as decimal text.

import type { ErrorKind } from "./errors.js";

/**
 * `small` plays RLE text under the usual rules, and is all that most viewers download. `full` also has
 * the library, the other formats and rules, editing, saving and WebGPU.
 */
export type Build = "small" | "full";

export interface NamedFile {
  name: string;
  /** A blob passes to a Worker or to storage without being copied. */
  content: Blob;
}

export const RULE_FILE = /\.(rule|table|tree|colors)$/i;

export type Source =
  | { demonstration: [width: number, height: number] }
  | { text: string }
  | { file: string }
  | { soup: number };

export interface StartRequest {
  source: Source;
  rule?: string;
  size?: readonly [number, number];
  topology?: string;
  at?: readonly [number, number];
  b0?: string;
  synchrony?: number;
  noise?: number;
  seed?: string;
  engine?: string;
  maxMemory?: number;
  tuning?: string;
}

export interface Call {
  build: Build;
  request: unknown;
  /** Files that the request may open by name. Only rule files are kept afterwards. */
  files?: NamedFile[];
}

export interface Answer<Value> {
  value: Value;
  bytes: Uint8Array<ArrayBuffer>;
  /** The picture, if the request drew one. */
  bitmap?: ImageBitmap;
}

/**
 * An answer's value has `picture` if the request drew one. The pixels are on the GPU's canvas, or
 * else in the answer's bytes.
 */
export interface Drawn {
  picture?: { width: number; height: number; isOnGpu: boolean };
}

export type ToWorker = { serial: number; call: Call } | { packedWasm: string };

export type FromWorker =
  | "ready"
  | { serial: number; answer: Answer<unknown> }
  | { serial: number; error: { kind: ErrorKind; message: string } };
