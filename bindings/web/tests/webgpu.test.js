// The GPU engine and the render passes, on Chromium's software adapter.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  DEAD,
  digestOf,
  GLIDER_LINK,
  hasColour,
  LIVE,
  moves,
  placeOn,
  press,
  says,
  shows,
} from "./support/app.js";
import { runSoupsIn, screenshot, setUp } from "./support/browser.js";
import { nativeDigest, nativeRun, SOUP_GENERATIONS, SOUPS, site } from "./support/site.js";

const { server, open } = setUp({ hasWebGpu: true });

test("the GPU engine gives the native digests, and a software adapter is never chosen", async (context) => {
  const page = await open(context, server.pageWith(""));
  // Each rule has shaders of its own, which the software adapter takes seconds to compile.
  const soups = SOUPS.slice(0, 2);
  const onGpu = soups.map((soup) => ({ ...soup, engine: /** @type {const} */ ("gpu") }));
  assert.deepEqual(
    await runSoupsIn(page, onGpu, SOUP_GENERATIONS),
    soups.map((soup) => ["gpu", nativeDigest(soup)]),
  );
  const [[engine] = []] = await runSoupsIn(page, [{ size: [8192, 8192] }], 1);
  assert.equal(engine, "cpu");
});

test("the app draws with a 2D canvas unless the adapter is hardware", async (context) => {
  const page = await open(context, GLIDER_LINK);
  await hasColour(page, [0, -20], LIVE);
  assert.match((await page.textContent("#engine")) ?? "", /SIMD, and drawn with a 2D canvas/);
});

test("an adapter that says it is hardware is used without being asked for", async (context) => {
  const info = { vendor: "nvidia", architecture: "pretend", isFallbackAdapter: false };
  const disguise = `for (const [name, value] of Object.entries(${JSON.stringify(info)}))
    Object.defineProperty(GPUAdapterInfo.prototype, name, { value });`;
  server.extraFiles.set("worker.js", disguise + readFileSync(join(site, "worker.js"), "utf8"));
  context.after(() => server.extraFiles.delete("worker.js"));
  const page = await open(context, "#soup=0.4&seed=7&size=2048x1024");
  await shows(page, { generation: 0 });
  assert.match((await page.textContent("#engine")) ?? "", /on WebGPU, and drawn with WebGPU/);
  await press(page, "Step");
  const { population } = nativeRun("--soup=0.4", "--seed=7", "--size=2048x1024", "-n", "1");
  await shows(page, { generation: 1, population });
});

test("the app runs and draws on the GPU", async (context) => {
  const page = await open(context, "?gpu=any&engine=gpu#soup=0.4&seed=3&size=300x200&gen=40");
  await shows(page, { generation: 40 });
  assert.match((await page.textContent("#engine")) ?? "", /on WebGPU, and drawn with WebGPU/);
  const native = nativeRun("--soup", "0.4", "--seed", "3", "--size", "300x200", "-n", "40");
  assert.equal(await digestOf(page), native.digest);
  await page.keyboard.press("b");
  await press(page, "Play");
  await moves(page);
  await screenshot(page, "webgpu");
});

test("a lost device gives a message, and the pattern goes on without it", async (context) => {
  const page = await open(context, `?gpu=any${GLIDER_LINK}`);
  await hasColour(page, [0, -20], LIVE);
  await hasColour(page, [0, 0], DEAD);
  assert.match((await page.textContent("#engine")) ?? "", /drawn with WebGPU/);
  await press(page, "Draw");
  await page.mouse.click(...(await placeOn(page, 100, 100)));
  await page.waitForURL((url) => url.hash === "");
  await page.workers()[0]?.evaluate(() => {
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function (descriptor) {
      this.destroy();
      return createCommandEncoder.call(this, descriptor);
    };
  });
  await press(page, "Move");
  await says(page, /The GPU failed.*goes on without the GPU/);
  await shows(page, { generation: 0, population: 6 });
  await hasColour(page, [100, 100], LIVE);
  await page.locator("#engine", { hasText: "2D canvas" }).waitFor({ state: "attached" });
});
