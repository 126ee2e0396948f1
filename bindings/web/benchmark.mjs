// Measures the site in target/web against a native release build, and prints a table.
//
//     scripts/web && cargo build --release && node bindings/web/benchmark.mjs
//
// The two take turns, and a ratio is the median of those within each round. Nothing is reported for a
// job unless both have the same population.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { moves, press, saved, shows } from "./tests/support/app.js";
import { DESKTOP, launch, Site } from "./tests/support/browser.js";
import { GUN, project, site } from "./tests/support/site.js";

const ROUNDS = 5;
const program = process.env.LIFEWARP_PROGRAM ?? join(project, "target/release/lifewarp");

/**
 * A job is a pattern from the library, or else a soup with this side.
 * @typedef {{ start: string | number, engine: "cpu" | "hashlife", generations: number }} Job
 * @type {Record<string, Job>}
 */
const JOBS = {
  "A 2048² soup, against SSE2": { start: 2048, engine: "cpu", generations: 1000 },
  "HashLife on a 1024² soup": { start: 1024, engine: "hashlife", generations: 2 ** 14 },
  "HashLife on the rabbits": { start: "rabbits", engine: "hashlife", generations: 2 ** 15 },
  "HashLife on the breeder": { start: "breeder", engine: "hashlife", generations: 2 ** 40 },
};

/** @param {Job} job @returns {{ seconds: number, population: number }} */
function natively({ start, engine, generations }) {
  const cells = typeof start === "string" ? [start] : ["--soup", "0.5", "--size", `${start}`];
  const tuning = engine === "cpu" ? ["--tuning", "isa=baseline"] : [];
  const options = ["--engine", engine, "--threads", "1", "-n", `${generations}`, "--json"];
  return JSON.parse(execFileSync(program, ["run", ...cells, ...options, ...tuning]).toString());
}

/** @param {import("playwright-core").Page} page @param {Job} job */
function inThePage(page, job) {
  return page.evaluate(async ({ start, engine, generations }) => {
    const { Simulation } = await import(`${location.origin}/lifewarp.js`);
    const life = await (typeof start === "string"
      ? Simulation.open(start, { engine })
      : Simulation.soup(0.5, { engine, size: [start, start] }));
    const started = performance.now();
    await life.step(generations);
    const seconds = (performance.now() - started) / 1000;
    life.close();
    return { seconds, population: Number(life.population) };
  }, job);
}

/** @param {number[]} numbers */
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? Number.NaN;

/**
 * The longest task on the page's own thread while `use` runs, in milliseconds of processor time. It is
 * read from Chromium's trace, so time in which other programs had the cores does not count.
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 */
async function longestTask(use) {
  const page = await browser.newPage(DESKTOP);
  await browser.startTracing(page, { categories: ["toplevel"] });
  await use(page);
  /** @type {{ name: string, pid: number, tid: number, tdur?: number, args: { name?: string } }[]} */
  const events = JSON.parse((await browser.stopTracing()).toString()).traceEvents;
  await page.close();
  const named = events.filter(({ args }) => args?.name === "CrRendererMain");
  const tasks = events.filter((it) =>
    named.some(({ pid, tid }) => pid === it.pid && tid === it.tid),
  );
  assert.ok(tasks.length > 100);
  return tasks.reduce((longest, { tdur = 0 }) => Math.max(longest, tdur), 0) / 1000;
}

const [browser, server] = await Promise.all([launch(), new Site().start()]);
const page = await browser.newPage();
await page.goto(server.pageWith(`<life-warp>${GUN}</life-warp>`));
await page.getByText("Pop 36").waitFor();
const files = server.requested.filter((name) => !/\.(html|svg)$/.test(name));
const bytes = files.map((name) => gzipSync(readFileSync(join(site, name))).length);
console.log(
  `An embedded glider gun, gzipped: ${Math.round(bytes.reduce((a, b) => a + b) / 1000)} kB`,
);

for (const [name, job] of Object.entries(JOBS)) {
  // The browser compiles a function again once it has run for a while.
  await inThePage(page, job);
  const ratios = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [native, own] = [natively(job), await inThePage(page, job)];
    assert.equal(own.population, native.population, name);
    ratios.push(native.seconds / own.seconds);
  }
  const spread = [Math.min(...ratios), Math.max(...ratios)].map((ratio) => ratio.toFixed(2));
  console.log(`${name}: ${median(ratios).toFixed(2)}, from ${spread.join(" to ")}`);
}

const inTheApp = await longestTask(async (app) => {
  await app.goto(server.url);
  await moves(app);
  await press(app, "Patterns");
  await app.locator("#library-list canvas:not([width='1'])").first().waitFor();
  await app.evaluate(() => location.assign("#soup=0.5&size=4096x4096&gen=200"));
  await shows(app, { generation: 200 });
  await saved(app, "[data-save=rle]");
  await saved(app, "[data-save=html]");
  await app.evaluate(() => location.assign("#pattern=gosper-gun&gen=2^100"));
  await shows(app, { generation: 2n ** 100n });
});
console.log(`The longest task in the app: ${Math.round(inTheApp)} ms`);
const withViewers = await longestTask(async (many) => {
  await many.goto(server.pageWith(`<life-warp autoplay>${GUN}</life-warp>`.repeat(50)));
  await many.waitForFunction(() => Number(document.querySelector("life-warp")?.generation) > 30);
});
console.log(`The longest task with fifty viewers: ${Math.round(withViewers)} ms`);

await browser.close();
server.stop();
