// The built site, and the native program whose results it must match. `scripts/web --test` names both.

import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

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
  const output = execFileSync(program, ["run", ...args, "--json", "--engine", "cpu"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  return JSON.parse(output.toString());
}

/**
 * Soups under a rule of each family, on grids of each kind.
 * @type {{ rule: string, size: [number, number], topology: "torus" | "bounded" | "infinite" | "klein" }[]}
 */
export const SOUPS = [
  { rule: "B3/S23", size: [1000, 700], topology: "torus" },
  { rule: "B36/S23", size: [256, 256], topology: "infinite" },
  { rule: "B3/S2-i34q", size: [131, 97], topology: "bounded" },
  { rule: "345/2/4", size: [150, 100], topology: "torus" },
  { rule: "B2/S34H", size: [100, 100], topology: "klein" },
  { rule: "B0123478/S34678", size: [90, 70], topology: "torus" },
  { rule: "LifeHistory", size: [64, 64], topology: "infinite" },
  { rule: "Bosco", size: [128, 128], topology: "torus" },
];
export const SOUP_GENERATIONS = 77;

/** @param {(typeof SOUPS)[number]} soup */
export function nativeDigest({ rule, size, topology }) {
  const grid = ["--size", size.join("x"), "--topology", topology];
  return nativeRun(
    "--soup",
    "0.4",
    "--seed",
    "7",
    "--rule",
    rule,
    ...grid,
    "-n",
    `${SOUP_GENERATIONS}`,
  ).digest;
}

export const GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";
export const GUN = `x = 36, y = 9, rule = B3/S23
24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!`;
