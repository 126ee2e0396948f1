// Compression and base64, for links and for the page that holds the whole app.

import { LifewarpError } from "./core/errors.js";

type Bytes = Uint8Array<ArrayBuffer>;

export async function deflate(content: Blob): Promise<Bytes> {
  const packed = content.stream().pipeThrough(new CompressionStream("deflate"));
  return new Uint8Array(await new Response(packed).arrayBuffer());
}

/** Stops with an error as soon as the result has passed `maxBytes`. */
export function inflate(packed: Bytes, maxBytes: number): Promise<Blob> {
  // The browser unpacks a whole piece at once, and a piece can grow a thousandfold.
  const PIECE_BYTES = 4096;
  let offset = 0;
  const pieces = new ReadableStream<BufferSource>({
    pull(controller) {
      controller.enqueue(packed.subarray(offset, offset + PIECE_BYTES));
      offset += PIECE_BYTES;
      if (offset >= packed.length) controller.close();
    },
  });
  return readAll(pieces.pipeThrough(new DecompressionStream("deflate")), maxBytes);
}

/** Stops with an error as soon as the stream has passed `maxBytes`. */
export async function readAll(stream: ReadableStream<Bytes>, maxBytes: number): Promise<Blob> {
  const reader = stream.getReader();
  const pieces: Bytes[] = [];
  let length = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    pieces.push(next.value);
    length += next.value.length;
    if (length > maxBytes) {
      await reader.cancel();
      throw new LifewarpError("memory", `the pattern is larger than ${maxBytes >> 20} MiB`);
    }
  }
  return new Blob(pieces);
}

/** Uses the alphabet that needs no escaping in a URL, and no padding. */
export function toBase64(bytes: Uint8Array): string {
  const PIECE_BYTES = 8192;
  let binary = "";
  for (let offset = 0; offset < bytes.length; offset += PIECE_BYTES) {
    binary += Reflect.apply(
      String.fromCharCode,
      null,
      bytes.subarray(offset, offset + PIECE_BYTES),
    );
  }
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Reads either alphabet. */
export function fromBase64(text: string): Bytes {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
