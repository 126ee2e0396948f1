// Links and saved pages, which are other people's text.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import {
  digestOf,
  hasColour,
  LIVE,
  linkOf,
  moves,
  placeOn,
  press,
  saved,
  says,
  shows,
} from "./support/app.js";
import { screenshot, setUp } from "./support/browser.js";
import { GLIDER, importModule, nativeRun, site } from "./support/site.js";

const { server, open } = setUp();

test("a link carries the pattern, its rule, the view and the generation", async (context) => {
  const page = await open(context, "#rle=bo$2bo$3o!&rule=B36/S23:T30+5,20&x=15&y=10&zoom=20");
  await shows(page, { population: 5 });
  await press(page, "Draw");
  for (const right of [100, 120, 140]) await page.mouse.click(...(await placeOn(page, right, 100)));
  for (const name of ["Step", "Step", "Step"]) await press(page, name);
  await shows(page, { generation: 3, population: 8 });
  await press(page, "Move");
  await hasColour(page, [120, 80], LIVE);

  const other = await open(context, await linkOf(page));
  await shows(other, { generation: 3, population: 8 });
  await hasColour(other, [120, 80], LIVE);
  assert.equal(await other.innerText("#rule-chip"), await page.innerText("#rule-chip"));
  assert.equal(await digestOf(other), await digestOf(page));
  await press(other, "Back to the start");
  await hasColour(other, [100, 100], LIVE);
});

test("synchrony and noise are set by sliders, and go into links and files", async (context) => {
  const page = await open(context, "#soup=0.4&seed=9&size=64x64");
  await shows(page, { generation: 0 });
  await press(page, "Menu");
  await press(page, "Synchrony and noise");
  await page.getByRole("slider", { name: "Synchrony" }).fill("80");
  await page.getByRole("slider", { name: "Noise" }).fill("60");
  await page.locator("#rule-chip", { hasText: "synchrony 0.8, noise 0.01" }).waitFor();
  await screenshot(page, "chance");
  const soup = ["--soup", "0.4", "--seed", "9", "--size", "64x64"];
  const { digest } = nativeRun(...soup, "--synchrony", "0.8", "--noise", "0.01", "-n", "30");

  const { Simulation } = await importModule();
  for (const format of ["rle", "mc"]) {
    const life = await Simulation.open((await saved(page, `[data-save=${format}]`)).bytes);
    await life.step(30);
    assert.equal(await life.digest(), digest, format);
  }
  await press(page, "Close the panel");
  const other = await open(context, `${await linkOf(page)}&gen=30`);
  await shows(other, { generation: 30 });
  assert.equal(await digestOf(other), digest);
  await press(page, "Undo");
  await page.locator("#rule-chip", { hasText: "synchrony 0.8 ·" }).waitFor();

  await page.evaluate(() => location.assign("#pattern=glider"));
  await page.locator("#noise:disabled").waitFor({ state: "attached" });
  assert.match((await page.textContent("#noise-refusal")) ?? "", /finite/);
});

test("each documented form of link opens, with the native cells", async (context) => {
  const glider = nativeRun("glider", "-n", "7").digest;
  const soup = ["--soup", "0.4", "--seed", "9", "--size", "300x200", "-n", "7"];
  const links = {
    "pattern=glider": glider,
    [`rle=${encodeURIComponent(GLIDER)}`]: glider,
    [new URLSearchParams({ rle: GLIDER }).toString()]: glider,
    [`data=${deflateSync(GLIDER).toString("base64url")}`]: glider,
    "soup=0.4&seed=9&size=300x200&rule=B3/S23": nativeRun(...soup).digest,
    "soup=0.4&seed=9&size=300x200&synchrony=.7&noise=1e-3": nativeRun(
      ...soup,
      "--synchrony=0.7",
      "--noise=0.001",
    ).digest,
  };
  for (const [fragment, digest] of Object.entries(links)) {
    const page = await open(context, `#${fragment}&gen=7`);
    await shows(page, { generation: 7 });
    assert.equal(await digestOf(page), digest, fragment);
    await page.close();
  }
});

test("a link that is damaged, too large or about another site is refused", async (context) => {
  const page = await open(context, "#pattern=glider");
  await shows(page, { population: 5 });
  const links = {
    "data=eJzL": /damaged or cut off/,
    "rle=bo%2": /damaged or cut off/,
    [`data=${deflateSync(Buffer.alloc(200 << 20, "b")).toString("base64url")}`]:
      /larger than 32 MiB/,
    "rle=x=1,y=1%0A99999999999999o!": /12\.5 TB/,
    "soup=0.5&size=100000x100000": /too large/,
    [`pattern=${server.url}elsewhere.rle`]: /elsewhere/,
    "pattern=glider&synchrony=2": /probability, from 0 to 1/,
    "pattern=glider&zoom=NaN&x=0&y=0": /zoom is not valid/,
  };
  for (const [fragment, message] of Object.entries(links)) {
    await page.evaluate((hash) => location.assign(hash), `#${fragment}`);
    await says(page, message);
    await press(page, "Dismiss the message");
    await shows(page, { population: 5 });
  }
  assert.ok(!server.requested.includes("elsewhere.rle"));
});

const MARKUP = "</script><b id=injected>bold</b>";
const WITH_MARKUP = `#N ${MARKUP}\n#O ${MARKUP}\n#C ${MARKUP}\n${GLIDER}`;

test("names and comments stay text, and a saved page plays from the disk", async (context) => {
  const page = await open(context, `#rle=${encodeURIComponent(WITH_MARKUP)}&gen=8`);
  await shows(page, { generation: 8 });
  await press(page, "Menu");
  await press(page, "About this pattern");
  await page.locator("#about-text", { hasText: MARKUP }).waitFor();
  assert.equal(await page.locator("#injected").count(), 0);

  const folder = mkdtempSync(join(tmpdir(), "lifewarp-"));
  context.after(() => rmSync(folder, { recursive: true }));
  let from = page;
  // The second is saved by the first, which has no site to fetch from.
  for (const name of ["first.html", "second.html"]) {
    writeFileSync(join(folder, name), (await saved(from, "[data-save=html]")).bytes);
    from = await open(context, pathToFileURL(join(folder, name)).href);
    await shows(from, { population: 5 });
    await moves(from);
    assert.deepEqual(
      [await from.innerText("h1"), await from.locator("#injected").count()],
      [MARKUP, 0],
    );
  }
});

test("lifewarp.html works from the disk, with a link and with a second Worker", async (context) => {
  const page = await open(
    context,
    `${pathToFileURL(join(site, "lifewarp.html"))}#pattern=pulsar&gen=3`,
  );
  await shows(page, { generation: 3, population: 48 });
  await press(page, "Identify");
  await page.getByText(/An oscillator of period 3/).waitFor();
});
