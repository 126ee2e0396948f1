// An `Opening` says which pattern to open, and how. Links, saved work and viewers all become one.

import type { NamedFile, Source, StartRequest } from "./core/protocol.js";

/** The middle of the view and its zoom. */
export interface Viewpoint {
  /** The cell in the middle, in decimal. */
  x: string;
  y: string;
  /** The width of a cell in CSS pixels. */
  zoom: number;
  /** The shorter side of the view, in CSS pixels. A smaller view zooms out to show as much. */
  span?: number;
}

interface FilePattern {
  file: NamedFile;
  /** The path of one pattern within the file, if that is a zip archive of several. */
  path?: string;
}

export interface Opening {
  /** Text is the name of a pattern in the library, or what a pattern file holds. */
  pattern: Exclude<Source, { file: string }> | FilePattern;
  /** Rule files that the pattern may name. */
  ruleFiles?: NamedFile[];
  rule?: string;
  size?: readonly [number, number];
  topology?: string;
  synchrony?: number;
  noise?: number;
  /** Seeds a soup, the synchrony and the noise. It is in decimal. */
  seed?: string;
  maxMemory?: number;
  /** The generation to go to, in any form that the go-to box takes. */
  generation?: string;
  viewpoint?: Viewpoint;
  theme?: string;
  /** Generations a second, or `max`. */
  speed?: string;
  /** Whether it plays once it has reached `generation`. By default the pattern's script decides. */
  plays?: boolean;
}

export function startOf(opening: Opening): { start: StartRequest; files: NamedFile[] } {
  const {
    pattern,
    ruleFiles = [],
    rule,
    size,
    topology,
    synchrony,
    noise,
    seed,
    maxMemory,
  } = opening;
  const settings = { rule, size, topology, synchrony, noise, seed, maxMemory };
  if (!("file" in pattern)) return { start: { source: pattern, ...settings }, files: ruleFiles };
  const start = { source: { file: pattern.path ?? pattern.file.name }, ...settings };
  return { start, files: [...ruleFiles, pattern.file] };
}
