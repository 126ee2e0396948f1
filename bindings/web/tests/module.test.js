// The module in Node, with no page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  GLIDER,
  importModule,
  nativeDigest,
  nativeRun,
  project,
  SOUP_GENERATIONS,
  SOUPS,
  site,
} from "./support/site.js";

const { Simulation } = await importModule();

test("the acorn ends as it does natively, on each engine", async () => {
  for (const engine of /** @type {const} */ (["auto", "cpu", "hashlife"])) {
    const life = await Simulation.open("acorn", { engine });
    await life.step(5206);
    assert.deepEqual(
      [life.generation, life.population, await life.digest()],
      [5206n, 633n, "6fdb1e8a97d731f5f82dc1abb45a52fa"],
    );
  }
});

test("soups of each family of rules have the native digests", async () => {
  for (const soup of SOUPS) {
    const life = await Simulation.soup(0.4, { seed: 7, ...soup });
    await life.step(SOUP_GENERATIONS);
    assert.equal(await life.digest(), nativeDigest(soup), soup.rule);
  }
});

test("a seed keeps all of its 64 bits", async () => {
  const life = await Simulation.soup(0.5, { size: [64, 64], seed: 2n ** 64n - 1n });
  const native = nativeRun(
    "--soup",
    "0.5",
    "--size",
    "64x64",
    "--seed",
    `${2n ** 64n - 1n}`,
    "-n",
    "0",
  );
  assert.equal(await life.digest(), native.digest);
});

test("a gun goes past 64 bits, and its macrocell file and checkpoint open again", async () => {
  const gun = await Simulation.open("gosper-gun");
  await gun.step(3n * 10n ** 30n);
  assert.equal(gun.population, 5n * 10n ** 29n + 36n);
  for (const file of [await gun.toMacrocell(), await gun.toFile("gun.lwc")]) {
    const again = await Simulation.open(file);
    assert.deepEqual([again.generation, again.population], [gun.generation, gun.population]);
  }
});

test("each of the project's test files opens as it does natively, or is refused by both", async () => {
  const folders = [
    "cases",
    "cases/files",
    "cases/misread",
    "format-1",
    "format-2",
    "format-3",
    "format-4",
  ];
  let opened = 0;
  for (const folder of folders.map((name) => join(project, "tests", name))) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      // The first two are too large to hash, and the others are not patterns.
      if (!entry.isFile() || /^huge-grid|^sparse-tree|\.(tsv|rule|in|out|md)$/.test(entry.name))
        continue;
      const path = join(folder, entry.name);
      const native = await Promise.resolve()
        // Neither takes a digest of a pattern that reaches beyond 64 bits.
        .then(() => nativeRun(path, "-n", "0").digest ?? "refused")
        .catch(() => "refused");
      const own = await Simulation.open(readFileSync(path))
        .then((life) => life.digest())
        .catch((error) => {
          assert.notEqual(error.kind, "lost", path);
          // The native program also looks for a rule's file beside the pattern.
          return /rule file .* is missing/.test(error.message) ? native : "refused";
        });
      assert.equal(own, native, path);
      opened += Number(own !== "refused");
    }
  }
  assert.ok(opened > 25, `${opened}`);
});

test("text gives the same cells however it was saved", async () => {
  const digest = await (await Simulation.open(GLIDER)).digest();
  const windows = `\ufeff#C Café\r\n${GLIDER.replaceAll("\n", "\r\n")}\r\n`;
  const latin = Buffer.from(windows.slice(1), "latin1");
  for (const file of [
    windows,
    Buffer.from(windows),
    Buffer.from(windows, "utf16le"),
    latin,
    gzipSync(GLIDER),
    new Blob([GLIDER]),
  ]) {
    assert.equal(await (await Simulation.open(file)).digest(), digest);
  }
});

test("what it saves opens natively with the same cells", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "lifewarp-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const life = await Simulation.open("r-pentomino");
  await life.step(200);
  for (const name of ["a.rle", "a.mc", "a.rle.gz", "a.lwc"]) {
    writeFileSync(join(folder, name), await life.toFile(name));
    const { digest, generation } = nativeRun(join(folder, name), "-n", "0");
    assert.deepEqual([digest, generation], [await life.digest(), 200], name);
  }
  assert.equal((await Simulation.open(await life.toFile("a.png"))).population, life.population);
  assert.match(Buffer.from(await life.toFile("a.svg", { label: true })).toString(), /gen 200/);
  await assert.rejects(life.toFile("a.png", { label: true }), /no font/);
  const gif = Buffer.from(await life.toFile("a.gif", { frames: 5, every: 3 }));
  assert.deepEqual([gif.toString("latin1", 0, 6), life.generation], ["GIF89a", 212n]);
});

test("cells can be read, set, measured and identified, in the order of the calls", async () => {
  const life = await Simulation.open("x = 2, y = 1\n2o!");
  const [, , cells] = await Promise.all([
    life.setCell(2, 0),
    life.step(),
    life.cells({ x: 0, y: -1, width: 3, height: 3 }),
  ]);
  assert.deepEqual([...cells], [0, 1, 0, 0, 1, 0, 0, 1, 0]);
  assert.deepEqual(await life.bbox(), { x: 1n, y: -1n, width: 1n, height: 3n });
  const { kind, period, apgcode } = await life.identify();
  assert.deepEqual([kind, period, apgcode], ["oscillator", 2, "xp2_7"]);
});

test("a step that is aborted or runs out of memory leaves a whole generation", async () => {
  const soup = await Simulation.soup(0.5, { size: [512, 512], rule: "B2/S" });
  const stopping = new AbortController();
  const step = soup.step(10n ** 15n, { signal: stopping.signal });
  setTimeout(() => stopping.abort(), 50);
  await assert.rejects(step, { name: "AbortError" });
  const again = await Simulation.soup(0.5, { size: [512, 512], rule: "B2/S" });
  await again.step(soup.generation);
  assert.equal(await soup.digest(), await again.digest());

  const growing = await Simulation.open("2o$2o!", { rule: "B1/S", engine: "cpu", maxMemory: 4e6 });
  await assert.rejects(growing.step(1e6), { kind: "memory" });
  const native = await Simulation.open("2o$2o!", { rule: "B1/S" });
  await native.step(growing.generation);
  assert.ok(growing.generation > 0n);
  assert.equal(growing.population, native.population);
});

test("bad input is refused with its cause", async () => {
  const glider = await Simulation.open(GLIDER);
  /** @type {[() => Promise<unknown>, string, RegExp][]} */
  const cases = [
    [() => Simulation.open("glidr"), "input", /glider/],
    [() => Simulation.open(""), "input", /empty/],
    [() => Simulation.open("x = 1, y = 1\n99999999999999o!"), "memory", /12\.5 TB/],
    [() => Simulation.open(GLIDER, { rule: "Unheard" }), "input", /Unheard\.rule/],
    [() => Simulation.open(GLIDER, { engine: "gpu" }), "gpu", /WebGPU/],
    [() => Simulation.open(GLIDER, /** @type {object} */ ({ sise: [9, 9] })), "input", /sise/],
    [() => Simulation.open(/** @type {never} */ (7)), "input", /text or bytes/],
    [() => Simulation.soup(1.5), "input", /1\.5/],
    [() => Simulation.soup(0.5, { size: [1e6, 1e6] }), "memory", /largest square/],
    [() => glider.step(-1), "input", /whole number/],
    [() => glider.step(2 ** 60), "input", /BigInt/],
    [() => glider.step(2n ** 5000n), "input", /2\^2048/],
    [() => glider.toFile("a.mp4"), "input", /GIF/],
    [() => glider.cells({ x: 0, y: 0, width: 1e5, height: 1e5 }), "memory", /./],
  ];
  for (const [attempt, kind, message] of cases) await assert.rejects(attempt, { kind, message });
  glider.close();
  await assert.rejects(glider.step(), { message: /closed/ });
});

test("the package installs from `npm pack`, runs, and has types", (context) => {
  const cwd = mkdtempSync(join(tmpdir(), "lifewarp-"));
  context.after(() => rmSync(cwd, { recursive: true }));
  /** @param {string} program @param {string[]} args */
  const run = (program, ...args) => execFileSync(program, args, { cwd }).toString().trim();
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--silent", run("npm", "pack", "--silent", site));
  const program = `import { Simulation } from "lifewarp";
    const life = await Simulation.open("r-pentomino");
    await life.step(1103n);
    console.log(String(life.population + 0n));
    // @ts-expect-error
    if (false) life.step("1");`;
  for (const name of ["main.js", "main.ts"]) writeFileSync(join(cwd, name), program);
  assert.equal(run(process.execPath, "main.js"), "116");
  const tsc = join(project, "bindings/web/node_modules/typescript/bin/tsc");
  run(
    process.execPath,
    tsc,
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "main.ts",
  );
});
