// The built site, and the native program whose results it must match. `scripts/web --test` names both.

import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { crc32 } from "node:zlib";

export const project = resolve(import.meta.dirname, "../../../..");
export const site = process.env.LIFEWARP_SITE ?? join(project, "target/web");
const program = process.env.LIFEWARP_PROGRAM ?? join(project, "target/debug/lifewarp");

/** @returns {Promise<typeof import("../../ts/lifewarp.js")>} */
export function importModule() {
  return import(pathToFileURL(join(site, "lifewarp.js")).href);
}

/**
 * The report of `lifewarp run`.
 * @param {string[]} args
 * @returns {{ digest: string, population: number, generation: number, rule: string }}
 */
export function nativeRun(...args) {
  return report(args);
}

/** The same for a pattern's text. @param {string} text @param {string[]} args */
export function nativeRunOf(text, ...args) {
  return report(["-", ...args], text);
}

/** @param {string[]} args @returns {ReturnType<typeof nativeRun>} */
function report(args, input = "") {
  const output = execFileSync(program, ["run", ...args, "--json"], {
    input,
    stdio: ["pipe", "pipe", "ignore"],
  });
  return JSON.parse(output.toString());
}

/**
 * Soups under a rule of each family, on grids of each kind.
 * @type {{ rule: string, size: [number, number], topology: "torus" | "bounded" | "infinite" | "klein", synchrony?: number, noise?: number }[]}
 */
export const SOUPS = [
  { rule: "B3/S23", size: [1000, 700], topology: "torus" },
  { rule: "B36/S23", size: [256, 256], topology: "infinite" },
  { rule: "B3/S2-i34q", size: [131, 97], topology: "bounded" },
  { rule: "345/2/4", size: [150, 100], topology: "torus" },
  { rule: "B2/S34H", size: [100, 100], topology: "klein" },
  { rule: "B0123478/S34678", size: [90, 70], topology: "torus" },
  { rule: "LifeHistory", size: [64, 64], topology: "infinite" },
  { rule: "B3/S23", size: [200, 100], topology: "torus", synchrony: 0.9, noise: 0.001 },
  { rule: "Bosco", size: [128, 128], topology: "torus" },
];
export const SOUP_GENERATIONS = 77;

/** @param {(typeof SOUPS)[number]} soup */
export function nativeDigest({ size, ...settings }) {
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const soup = ["--soup=0.4", "--seed=7", `--size=${size.join("x")}`];
  return nativeRun(...soup, ...flags, "-n", `${SOUP_GENERATIONS}`).digest;
}

export const GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";
export const GUN = `x = 36, y = 9, rule = B3/S23
24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!`;

/** A zip archive of these files, stored without compression. @param {Record<string, string>} files */
export function zipOf(files) {
  /** @param {number[]} numbers Each is written in 16 bits. */
  const shorts = (...numbers) => Buffer.from(Uint16Array.from(numbers).buffer);
  let [contents, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [name, text] of Object.entries(files)) {
    const [crc, size] = [crc32(text), text.length];
    const header = shorts(10, 0, 0, 0, 33, crc, crc >>> 16, size, 0, size, 0, name.length, 0);
    const place = shorts(0, 0, 0, 0, 0, contents.length, 0);
    const listed = [shorts(0x4b50, 0x0201, 10), header, place, Buffer.from(name)];
    directory = Buffer.concat([directory, ...listed]);
    contents = Buffer.concat([contents, shorts(0x4b50, 0x0403), header, Buffer.from(name + text)]);
  }
  const count = Object.keys(files).length;
  const end = shorts(
    0x4b50,
    0x0605,
    0,
    0,
    count,
    count,
    directory.length,
    0,
    contents.length,
    0,
    0,
  );
  return Buffer.concat([contents, directory, end]);
}
