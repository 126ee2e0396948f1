// An `Opening` as the part of a link after the `#`, which a browser never sends to a server.
//
// A link is untrusted input. It holds its pattern or names one in the library, so there is no way
// for it to make the page fetch anything. docs/web.md lists the keys, which must keep their
// meanings.

import { deflate, fromBase64, inflate, toBase64 } from "./bytes.js";
import { LifewarpError } from "./core/errors.js";
import type { Opening } from "./opening.js";

/** Chromium refuses longer addresses. */
export const MAX_LINK_LENGTH = 2_000_000;
const MAX_PATTERN_BYTES = 32 << 20;
/** A short link can describe a huge pattern, and the user has not chosen to open such a thing. */
const MAX_MEMORY = 256 << 20;
const MAX_SOUP_CELLS = 8192 * 8192;
/** A pattern of up to this length is left readable. A longer one is compressed. */
const MAX_PLAIN_LENGTH = 200;

function invalid(why: string): LifewarpError {
  return new LifewarpError("input", `this link cannot be opened: ${why}`);
}

function decoded(value: string): string {
  // A form's encoding has + for a space. Otherwise + is itself, as in the grid T30+5,20.
  const text = /\+(%3D|=)/i.test(value) ? value.replaceAll("+", " ") : value;
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid("it is damaged or cut off");
  }
}

function fieldsOf(fragment: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const field of fragment.replace(/^#/, "").split("&", 64)) {
    const equals = field.indexOf("=");
    if (equals > 0) fields.set(field.slice(0, equals), field.slice(equals + 1));
  }
  return fields;
}

async function unpacked(data: string, maxBytes: number): Promise<Blob> {
  try {
    return await inflate(fromBase64(data), maxBytes);
  } catch (error) {
    throw invalid(error instanceof LifewarpError ? error.message : "it is damaged or cut off");
  }
}

/**
 * Returns `undefined` if the fragment has no pattern. A saved page passes `isOwn`, because the user
 * chose to open it, and it may hold more than a link can.
 */
export async function readLink(fragment: string, isOwn = false): Promise<Opening | undefined> {
  if (!isOwn && fragment.length > MAX_LINK_LENGTH) throw invalid("it is too large");
  const fields = fieldsOf(fragment);
  const get = (key: string, form?: RegExp) => {
    const raw = fields.get(key);
    const value = raw === undefined ? undefined : decoded(raw);
    if (value !== undefined && form && !form.test(value)) throw invalid(`its ${key} is not valid`);
    return value;
  };
  const DECIMAL = /^(\d+\.?\d*|\.\d+)(e-?\d+)?$/;
  const WHOLE = /^-?\d{1,19}$/;
  const number = (key: string) => {
    if (!fields.has(key)) return undefined;
    const value = Number(get(key, DECIMAL));
    if (value > Number.MAX_SAFE_INTEGER) throw invalid(`its ${key} is too large`);
    return value;
  };

  const sides = get("size", /^\d{1,10}x\d{1,10}$/)?.split("x");
  const size = sides && ([Number(sides[0]), Number(sides[1])] as const);
  const [text, data, soup] = [get("rle") ?? get("pattern"), get("data"), number("soup")];
  let pattern: Opening["pattern"];
  if (text !== undefined) {
    pattern = { text };
  } else if (data !== undefined) {
    const content = await unpacked(data, isOwn ? Infinity : MAX_PATTERN_BYTES);
    pattern = { file: { name: "the link", content } };
  } else if (soup !== undefined) {
    if (!isOwn && size && size[0] * size[1] > MAX_SOUP_CELLS)
      throw invalid("its soup is too large");
    pattern = { soup };
  } else {
    return undefined;
  }

  const [x, y, zoom] = [get("x", WHOLE), get("y", WHOLE), number("zoom")];
  const span = number("span") || undefined;
  const plays = get("play", /^[01]$/);
  return {
    pattern,
    size,
    rule: get("rule"),
    topology: get("topology"),
    synchrony: number("synchrony"),
    noise: number("noise"),
    seed: get("seed"),
    maxMemory: isOwn ? undefined : MAX_MEMORY,
    generation: get("gen"),
    viewpoint: x && y && zoom ? { x, y, zoom, span } : undefined,
    theme: get("theme", /^[a-z]+$/),
    speed: get("speed", /^(\d{1,12}|max)$/),
    plays: plays === undefined ? undefined : plays === "1",
  };
}

async function patternFields({ pattern }: Opening): Promise<Record<string, string>> {
  if ("soup" in pattern) return { soup: `${pattern.soup}` };
  if ("file" in pattern) return { data: toBase64(await deflate(pattern.file.content)) };
  if (!("text" in pattern)) throw new LifewarpError("failed", "this pattern has no link");
  const { text } = pattern;
  if (/^[\w-]+$/.test(text)) return { pattern: text };
  if (text.length <= MAX_PLAIN_LENGTH) return { rle: text };
  return { data: toBase64(await deflate(new Blob([text]))) };
}

/** Escapes the marks that chat programs and Markdown would take for the end of a link, too. */
function encoded(value: string): string {
  const percent = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(value).replaceAll(/[!'()*]/g, percent);
}

/** The fragment, without its `#`. */
export async function writeLink(opening: Opening): Promise<string> {
  const { rule, size, topology, generation, viewpoint, theme, speed, plays } = opening;
  const fields = {
    ...(await patternFields(opening)),
    rule,
    size: size?.join("x"),
    topology,
    synchrony: opening.synchrony,
    noise: opening.noise,
    seed: opening.seed,
    gen: generation === "0" ? undefined : generation,
    x: viewpoint?.x,
    y: viewpoint?.y,
    zoom: viewpoint && Number(viewpoint.zoom.toPrecision(6)),
    span: viewpoint?.span,
    theme,
    speed,
    play: plays === undefined ? undefined : Number(plays),
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.map(([key, value]) => `${key}=${encoded(`${value}`)}`).join("&");
}
