// `<life-warp>`, and pages that were written for LifeViewer.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { shows } from "./support/app.js";
import { runSoupsIn, Site, screenshot, setUp } from "./support/browser.js";
import {
  GLIDER,
  GUN,
  nativeDigest,
  nativeRunOf,
  SOUP_GENERATIONS,
  SOUPS,
  site,
} from "./support/site.js";

const { server, open } = setUp();

/** @typedef {import("playwright-core").Page} Page */

/** Waits until a viewer has this population, or has got beyond this generation.
 * @param {Page} page @param {number} index @param {{ population?: number, after?: number }} wanted */
function reaches(page, index, wanted) {
  return page.waitForFunction(
    ({ index, wanted: { population, after = -1 } }) => {
      const viewer = document.querySelectorAll("life-warp")[index];
      return (
        Number(viewer?.generation) > after &&
        (!population || Number(viewer?.population) === population)
      );
    },
    { index, wanted },
  );
}

/** @param {Page} page */
function generations(page) {
  return page.evaluate(() =>
    [...document.querySelectorAll("life-warp")].map((it) => it.generation),
  );
}

test("an embedded glider gun plays, and downloads at most 550 kB", async (context) => {
  server.requested.length = 0;
  const page = await open(context, server.pageWith(`<life-warp autoplay>${GUN}</life-warp>`));
  await reaches(page, 0, { after: 30 });
  const files = server.requested.filter((name) => !/\.(html|svg)$/.test(name));
  assert.deepEqual(files, ["lifewarp.js", "worker.js", "small.wasm"]);
  const bytes = files.reduce(
    (sum, name) => sum + gzipSync(readFileSync(join(site, name))).length,
    0,
  );
  context.diagnostic(`${bytes} bytes`);
  assert.ok(bytes <= 550_000, `${bytes} bytes`);
});

test("a viewer takes text, a name or a file, and says what is wrong with one", async (context) => {
  server.extraFiles
    .set("gun.rle", `\ufeff${GUN.replace("\n", "\r\n")}`)
    .set("gun.rle.gz", gzipSync(GUN));
  const viewers = [
    `<life-warp width="400" height="260" theme="ember">\n    .O.\n    ..O\n    OOO\n  </life-warp>`,
    `<life-warp width="400" height="260" generation="1103">r-pentomino</life-warp>`,
    `<life-warp width="400" height="260" src="gun.rle" theme="light"></life-warp>`,
    `<life-warp width="400" height="260" src="gun.rle.gz" controls="none"></life-warp>`,
    `<life-warp width="400" height="260" src="missing.rle"></life-warp>`,
    `<life-warp width="240" height="260">x = 3, y = 3, rule = &lt;b&gt;bold&lt;/b&gt;\n3o!</life-warp>`,
  ];
  const page = await open(
    context,
    server.pageWith(
      `<table><tr><td>${viewers.slice(0, 3).join("<td>")}<tr><td>${viewers.slice(3).join("<td>")}</table>`,
    ),
  );
  for (const [index, population] of [5, 116, 36, 36].entries())
    await reaches(page, index, { population });
  await page.getByText("missing.rle could not be fetched: the status is 404").waitFor();
  await page.getByText("<b>bold</b>").waitFor();
  await screenshot(page, "viewers");

  await page.evaluate(() => document.querySelector("life-warp")?.replaceChildren("3o!"));
  await reaches(page, 0, { population: 3 });
});

test("the small build gives the native cells, and leaves the rest to the full one", async (context) => {
  const table =
    "@RULE Fading\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0";
  /** @type {[rule: string, build: string, trailer?: string][]} */
  const cases = [
    ["B3/S23:T1000,70", "small"],
    ["B3/S2-i34q", "small"],
    ["345/2/4", "small"],
    ["LifeHistory", "small"],
    ["B2/S34H:K60*,50", "small"],
    ["B0123478/S34678:T90,70", "small"],
    ["R2,C2,S5-9,B6-8", "full"],
    ["WireWorld", "full"],
    ["Fading", "full", table],
  ];
  server.requested.length = 0;
  const page = await open(context, server.pageWith(""));
  for (const [index, [rule, build, trailer = ""]] of cases.entries()) {
    const text = `${GUN.replace("B3/S23", rule)}\n${trailer}`;
    await page.evaluate((text) => {
      const viewer = document.createElement("life-warp");
      for (const [name, value] of Object.entries({ generation: "90", height: "60" }))
        viewer.setAttribute(name, value);
      viewer.append(text);
      document.body.append(viewer);
    }, text);
    await reaches(page, index, { after: 89 });
    const population = await page.evaluate(
      (index) => Number(document.querySelectorAll("life-warp")[index]?.population),
      index,
    );
    assert.equal(population, nativeRunOf(text, "-n", "90").population, rule);
    assert.equal(server.requested.includes("full.wasm"), build === "full", rule);
  }
});

test("its controls work, and it opens its pattern in the app", async (context) => {
  const page = await open(context, server.pageWith(`<life-warp>${GUN}</life-warp>`));
  await page.getByRole("button", { name: "Step" }).click();
  await page.getByRole("img").press("Space");
  await reaches(page, 0, { after: 1, population: 43 });
  const [app] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("button", { name: "Open in lifewarp" }).click(),
  ]);
  await shows(app, { generation: 2, population: 43 });
});

test("fifty viewers share one Worker, and those out of sight do nothing", async (context) => {
  const page = await open(
    context,
    server.pageWith(`<life-warp autoplay>${GLIDER}</life-warp>`.repeat(50)),
  );
  await reaches(page, 1, { after: 3 });
  assert.equal((await generations(page))[49], undefined);
  await page.locator("life-warp").last().scrollIntoViewIfNeeded();
  await reaches(page, 49, { after: 5 });
  const before = await generations(page);
  await reaches(page, 49, { after: Number(before[49]) + 10 });
  assert.deepEqual((await generations(page)).slice(0, 40), before.slice(0, 40));
  assert.equal(page.workers().length, 1);
});

test("a page for LifeViewer works with only its script tag changed, even from another origin", async (context) => {
  const forum = await new Site(false).start();
  context.after(() => forum.stop());
  const script =
    '#C [[ AUTOSTART GPS 60 STOP 12 ZOOM 12 THEME Book WIDTH 500 LABEL 1 -3 12 "<i>A glider</i>" ]]';
  const markup = `<meta name="LifeViewer" content="viewer textarea">
    <div class="viewer"><textarea>${script}\n${GLIDER}</textarea><canvas width="480" height="300"></canvas></div>
    <div class="viewer"><textarea>#C [[ RANDOMIZE ]]\n${GUN}</textarea><canvas width="480" height="300"></canvas></div>`;
  const page = await open(context, forum.pageWith(markup, `${server.url}lifewarp.js`));
  await reaches(page, 0, { after: 11 });
  await page.getByRole("button", { name: "Play" }).nth(1).waitFor();
  await page.getByRole("status").filter({ hasText: "RANDOMIZE" }).waitFor();
  assert.deepEqual(await generations(page), [12n, 0n]);
  const { width, height } = (await page.locator("life-warp").first().boundingBox()) ?? {};
  assert.deepEqual([width, height], [500, 300]);
  await screenshot(page, "lifeviewer");

  // With no meta element, the box's class is rle and the pattern is in a code element.
  const wiki = `<div class="rle"><code>${GUN.replace("\n", "<br>").replaceAll(" ", "&nbsp;")}</code><canvas></canvas></div>`;
  await reaches(await open(context, server.pageWith(wiki)), 0, { population: 36 });
});

test("a script loops, but does not start for someone who has asked for less motion", async (context) => {
  const address = server.pageWith(
    `<life-warp>#C [[ AUTOSTART GPS 60 LOOP 20 ]]\n${GLIDER}</life-warp>`,
  );
  const page = await open(context, address);
  await reaches(page, 0, { after: 10 });
  await page.waitForFunction(() => Number(document.querySelector("life-warp")?.generation) < 10);

  const still = await open(context, address, { reducedMotion: "reduce" });
  await reaches(still, 0, { population: 5 });
  await still.getByRole("button", { name: "Play" }).waitFor();
  assert.deepEqual(await generations(still), [0n]);
});

test("the module in a page gives the native digests", async (context) => {
  const results = await runSoupsIn(
    await open(context, server.pageWith("")),
    SOUPS,
    SOUP_GENERATIONS,
  );
  assert.deepEqual(
    results.map(([, digest]) => digest),
    SOUPS.map(nativeDigest),
  );
});
