// Gets a viewer's pattern, from its text or from its `src`.

import { readAll } from "../bytes.js";
import { LifewarpError, messageOf } from "../core/errors.js";
import type { Opening } from "../opening.js";

const MAX_FILE_BYTES = 256 << 20;
/** A longer file goes to the engine as bytes, so that the page does not spend time decoding it. */
const MAX_TEXT_BYTES = 4 << 20;

/** An element's text as it was meant, without the indentation of the HTML around it. */
export function textOf(holder: Element): string {
  const read = (node: Node): string => {
    if (node.nodeName === "BR") return "\n";
    if (node instanceof Text) return node.data;
    return node instanceof Element ? [...node.childNodes].map(read).join("") : "";
  };
  const text = holder instanceof HTMLTextAreaElement ? holder.value : read(holder);
  const lines = text.replaceAll("\u00a0", " ").split(/\r\n?|\n/);
  const filled = lines.filter((line) => line.trim() !== "");
  // The first line may follow the tag directly, and then has none of the indentation.
  const indented = filled.length > 1 && filled[0] === lines[0] ? filled.slice(1) : filled;
  const indent = indented.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  const unindented = lines.map((line) => line.slice(Math.min(indent, line.search(/\S|$/))));
  return unindented.join("\n").replace(/^\n+/, "").trimEnd();
}

/** Plain text is returned as text, since the small build of the engine can open that. */
export async function fetchPattern(src: string): Promise<Opening["pattern"]> {
  const response = await fetch(src).catch((error) => {
    throw new LifewarpError("input", `${src} could not be fetched: ${messageOf(error)}`);
  });
  if (!response.ok || !response.body) {
    throw new LifewarpError(
      "input",
      `${src} could not be fetched: the status is ${response.status}`,
    );
  }
  const content = await readAll(response.body, MAX_FILE_BYTES);
  if (content.size <= MAX_TEXT_BYTES) {
    const text = await content.text();
    // A replacement character means that it is not UTF-8. A PBM picture may be valid UTF-8, but
    // must still be passed as bytes.
    const isBinary = text.includes("\ufffd") || text.includes("\0") || /^P[14]\s/.test(text);
    if (!isBinary) return { text };
  }
  return {
    file: { name: new URL(response.url).pathname.split("/").at(-1) || "the file", content },
  };
}
