// The app in Chromium, at a desktop's size and with no WebGPU.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  DEAD,
  digestOf,
  drag,
  GLIDER_LINK,
  generationOf,
  hasColour,
  LIVE,
  moves,
  placeOn,
  press,
  saved,
  says,
  shows,
} from "./support/app.js";
import { DESKTOP, screenshot, setUp } from "./support/browser.js";
import { GLIDER, GUN, importModule, nativeRun, project, zipOf } from "./support/site.js";

const { server, open } = setUp();
const { Simulation } = await importModule();

test("it opens on a moving pattern, and teaches the rules", async (context) => {
  const page = await open(context, "");
  await moves(page);
  assert.match(await page.innerText("#welcome"), /eight neighbours/);
  await screenshot(page, "welcome");
  await press(page, "Learn the rules");
  await page.getByText("is dead and has 3 live neighbours, so it is born").waitFor();
  await press(page, "Left");
  await press(page, "Middle");
  await page.getByText("is alive and has 4 live neighbours, so it dies").waitFor();
  await page.click("[data-example=glider]");
  await shows(page, { population: 5 });
  await screenshot(page, "learn");
});

test("it stays still for someone who has asked for less motion", async (context) => {
  const page = await open(context, "", { ...DESKTOP, reducedMotion: "reduce" });
  await shows(page, { generation: 0 });
  await press(page, "Step");
  await shows(page, { generation: 1 });
  assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
});

test("it plays, steps, goes back, and goes to generation 2^100", async (context) => {
  const page = await open(context, "#pattern=gosper-gun");
  await shows(page, { generation: 0, population: 36 });
  await press(page, "Play");
  await moves(page);
  await press(page, "Pause");
  await press(page, "Back to the start");
  await shows(page, { generation: 0 });
  for (const name of ["Step", "Step", "Step", "Step back"]) await press(page, name);
  await shows(page, { generation: 2, population: nativeRun("gosper-gun", "-n", "2").population });

  await page.click("footer [data-panel=goto]");
  await page.fill("#goto-text", "soon");
  await press(page, "Go");
  await page.locator("#goto-problem:not(:empty)").waitFor();
  await press(page, "2^100");
  await shows(page, { generation: 2n ** 100n, population: 211275100038038233582783867604n });
  await screenshot(page, "far");
});

test("cells are drawn where they are, in the theme's colours", async (context) => {
  const page = await open(context, GLIDER_LINK);
  await hasColour(page, [0, -20], LIVE);
  await hasColour(page, [0, 0], DEAD);
  await drag(page, [100, 100], [100, 120]);
  await hasColour(page, [0, 0], LIVE);
  await page.mouse.move(...(await placeOn(page)));
  await page.mouse.wheel(0, -100);
  await hasColour(page, [12, 0], LIVE);
  await press(page, "Look");
  await page.getByLabel("Light").check();
  await hasColour(page, [0, 0], [18, 62, 92]);
  await page.getByLabel("Population graph").check();
  await page.evaluate(() => location.assign("#pattern=acorn&gen=300"));
  await shows(page, { generation: 300 });
  await page.locator("#graph-range", { hasText: "to 300" }).waitFor();
  await screenshot(page, "look");
  await page.click("#graph-canvas", { position: { x: 1, y: 50 } });
  await shows(page, { generation: 0, population: 7 });
});

test("it draws, selects, copies, pastes and undoes, and the work survives a reload", async (context) => {
  const page = await open(context, GLIDER_LINK, {
    ...DESKTOP,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await shows(page, { population: 5 });
  await press(page, "Draw");
  await drag(page, [-200, 100], [-160, 100]);
  await shows(page, { population: 8 });
  await press(page, "Select");
  await drag(page, [-20, -20], [20, 20]);
  await press(page, "Copy");
  await says(page, /Copied 3x3/);
  await page.keyboard.press("Control+V");
  await page.getByText("Choose a place").waitFor();
  await page.mouse.move(...(await placeOn(page, 200, 0)));
  await screenshot(page, "pasting");
  await page.mouse.click(...(await placeOn(page, 200, 0)));
  await shows(page, { population: 13 });
  await press(page, "Undo");
  await shows(page, { population: 8 });
  await press(page, "Redo");
  await press(page, "Step");
  await shows(page, { generation: 1, population: 13 });
  const digest = await digestOf(page);

  await page.reload();
  await shows(page, { generation: 1, population: 13 });
  assert.equal(await digestOf(page), digest);
  await press(page, "Back to the start");
  await hasColour(page, [200, -20], LIVE);

  // Another tab finds the drawing too, even once a different pattern has been opened.
  await page.evaluate(() => location.assign("#pattern=acorn"));
  await shows(page, { population: 7 });
  const other = await page.context().newPage();
  await other.goto(server.url);
  await press(other, "Go on with your last drawing");
  await shows(other, { generation: 0, population: 13 });
});

test("the rule changes by name, by switches and by a rule file", async (context) => {
  const page = await open(context, "#pattern=r-pentomino");
  await shows(page, { population: 5 });
  await page.click("#rule-chip");
  await page.locator("#rule-birth").getByText("6").click();
  await page.locator("#rule-explanation", { hasText: "3 or 6" }).waitFor();
  await screenshot(page, "rule");
  await press(page, "Apply");
  await page.locator("#rule-chip", { hasText: "B36/S23" }).waitFor();
  for (let step = 0; step < 4; step++) await press(page, "Step");
  await shows(page, { generation: 4 });
  assert.equal(
    await digestOf(page),
    nativeRun("r-pentomino", "--rule", "B36/S23", "-n", "4").digest,
  );

  await page.click("#rule-chip");
  await page.fill("#rule-text", "B9/S");
  await press(page, "Apply");
  await page.locator("#rule-problem:not(:empty)").waitFor();
  for (const name of await page.locator("#rule-favourites button").allInnerTexts()) {
    await Simulation.open(GLIDER, { rule: name });
  }

  const table =
    "@RULE Fading\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0\n";
  await page.setInputFiles("#file", {
    name: "Fading.rule",
    mimeType: "",
    buffer: Buffer.from(table),
  });
  await page.locator("#rule-chip", { hasText: "Fading" }).waitFor();
});

test("the library is searched, and a pattern from it is identified", async (context) => {
  const page = await open(context, "#pattern=block");
  await shows(page, { population: 4 });
  await press(page, "Patterns");
  await page.locator("#library-list canvas:not([width='1'])").nth(2).waitFor();
  await screenshot(page, "library");
  await page.fill("#library-search", "pentomino");
  await page.getByRole("button", { name: /^R-pentomino/ }).click();
  await page.locator("h1", { hasText: "R-pentomino" }).waitFor();
  await press(page, "Pause");
  await press(page, "Back to the start");
  await shows(page, { generation: 0 });
  await press(page, "Identify");
  await page.getByText("It settles at generation 1,103.").waitFor();
  await page.locator("#identify-objects canvas:not([width='1'])").first().waitFor();
  await screenshot(page, "identify");
  await page.getByRole("button", { name: /6 × glider/ }).click();
  await page.locator("h1", { hasNotText: "R-pentomino" }).waitFor();
  await press(page, "Identify again");
  await page.getByText(/A spaceship of speed c\/4/).waitFor();
});

test("files open when chosen or dropped, and are saved in each format", async (context) => {
  const page = await open(context, "#pattern=block");
  await shows(page, { population: 4 });
  const checkpoint = join(project, "tests/format-1/soup.lwc");
  await page.setInputFiles("#file", checkpoint);
  const { digest, population } = nativeRun(checkpoint, "-n", "0");
  await shows(page, { population });
  assert.equal(await digestOf(page), digest);
  await page.setInputFiles("#file", {
    name: "notes.txt",
    mimeType: "",
    buffer: readFileSync(join(project, "LICENSE-MIT")),
  });
  await says(page, /^notes\.txt/);
  await shows(page, { population });

  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "my gun.rle.gz"));
      return transfer;
    },
    [...gzipSync(GUN)],
  );
  await page.dispatchEvent("#cells", "drop", { dataTransfer });
  await shows(page, { population: 36 });
  for (const format of ["rle", "mc", "png"]) {
    const { name, bytes } = await saved(page, `[data-save=${format}]`);
    assert.deepEqual([name, (await Simulation.open(bytes)).population], [`my-gun.${format}`, 36n]);
  }
  await page.fill("#gif-frames", "30");
  const { bytes } = await saved(page, "#gif-save");
  const frames = await page.evaluate(
    async (data) => {
      const decoder = new ImageDecoder({ data: new Uint8Array(data), type: "image/gif" });
      await Promise.all([decoder.completed, decoder.tracks.ready]);
      return decoder.tracks.selectedTrack?.frameCount;
    },
    [...bytes],
  );
  assert.equal(frames, 30);
  assert.equal(await generationOf(page), 0);
  await screenshot(page, "share");
});

test("an edit of a later generation never replaces the drawing that it came from", async (context) => {
  const page = await open(context, GLIDER_LINK);
  await shows(page, { population: 5 });
  await press(page, "Draw");
  /** @param {number} count */
  const hasDrawings = async (count) => {
    const countThem = () =>
      new Promise((resolve) => {
        const opening = indexedDB.open("lifewarp");
        opening.onsuccess = () => {
          const all = opening.result.transaction("works").objectStore("works").getAll();
          all.onsuccess = () => resolve(all.result.filter((work) => work.isEdited).length);
        };
      });
    const deadline = Date.now() + 30_000;
    while ((await page.evaluate(countThem)) !== count) assert.ok(Date.now() < deadline);
  };
  /** @param {number} down @param {number} population */
  const drawBlinker = async (down, population) => {
    await drag(page, [-200, down], [-160, down]);
    await shows(page, { population });
  };
  await drawBlinker(100, 8);
  await hasDrawings(1);
  await press(page, "Step");
  await shows(page, { generation: 1 });
  await drawBlinker(-100, 11);
  await hasDrawings(2);
  await press(page, "Back to the start");
  await shows(page, { generation: 0, population: 8 });
  await drawBlinker(0, 11);
  await press(page, "Step");
  await shows(page, { generation: 1 });
  await drawBlinker(-100, 14);
  await hasDrawings(3);
});

test("a drawing that storage refuses is not replaced unasked", async (context) => {
  const page = await open(context, GLIDER_LINK);
  await shows(page, { population: 5 });
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new Error("the disk is full");
    };
  });
  await press(page, "Draw");
  await drag(page, [-200, 100], [-160, 100]);
  await says(page, /will not survive a reload/);
  for (const [agrees, population] of /** @type {const} */ ([
    [false, 8],
    [true, 7],
  ])) {
    const asked = page.waitForEvent("dialog");
    await page.evaluate((hash) => {
      setTimeout(() => location.assign(hash));
    }, `#pattern=acorn&seed=${population}`);
    await (agrees ? (await asked).accept() : (await asked).dismiss());
    await shows(page, { population });
  }
});

test("an archive of several patterns is browsed", async (context) => {
  const page = await open(context, "#pattern=block");
  await shows(page, { population: 4 });
  const buffer = zipOf({ "ships/glider.rle": GLIDER, "guns/p30.rle": `#N First gun\n${GUN}` });
  await page.setInputFiles("#file", { name: "all.zip", mimeType: "", buffer });
  await page.getByText("2 in all.zip").waitFor();
  await page.fill("#archive-search", "first");
  await page.getByText("1 in all.zip").waitFor();
  await press(page, "First gun");
  await shows(page, { population: 36 });
  await page.reload();
  await shows(page, { population: 36 });
});

test("a pattern's script is obeyed, and its warning stays in sight", async (context) => {
  const script = `#C [[ ZOOM 20 THEME Book COLOR ALIVE Red STOP 8 GPS 60 AUTOSTART KILLGLIDERS ]]
#C [[ COLOR LABEL #0000fa LABELSIZE 80 LABEL 1 -8 20 "I" "A <b>caption</b>" ]]`;
  const page = await open(context, `#rle=${encodeURIComponent(`${script}\n${GLIDER}`)}`);
  await shows(page, { generation: 8 });
  await press(page, "Back to the start");
  await hasColour(page, [0, -20], [255, 0, 0]);
  await hasColour(page, [0, -180], [0, 0, 250]);
  await page.keyboard.press("g");
  await page.locator("#graph").waitFor();
  await hasColour(page, [0, -20], [255, 0, 0]);
  assert.match(await page.innerText("#script-warning"), /KILLGLIDERS/);
  assert.equal(await page.innerText("#caption"), "A <b>caption</b>");
  await screenshot(page, "script");
});

test("it can be worked by keyboard alone, and speaks to a screen reader", async (context) => {
  const page = await open(context, "#rle=x=0,y=0%0A!&x=0&y=0&zoom=20");
  await shows(page, { population: 0 });
  await page.keyboard.press("d");
  await page.locator("[data-tool=Draw][aria-pressed=true]").waitFor();
  for (const key of [".", "ArrowRight", ".", "ArrowRight", "."]) await page.keyboard.press(key);
  await page.locator("#announcer", { hasText: "alive at 2, 0" }).waitFor({ state: "attached" });
  await page.keyboard.press("Space");
  await page
    .locator("#announcer", { hasText: "paused at generation 1, population 3" })
    .waitFor({ state: "attached" });
  await page.keyboard.press("j");
  await page.keyboard.type("1e6");
  await page.keyboard.press("Enter");
  await shows(page, { generation: 1e6, population: 3 });

  const panels = await page
    .locator("#panel > section")
    .evaluateAll((all) => all.map(({ id }) => id));
  for (const panel of panels) {
    await page.locator(`[data-panel=${panel}]`).first().dispatchEvent("click");
    await page.locator("#panel :focus").waitFor();
    const nameless =
      /^\s*- (button|textbox|searchbox|combobox|checkbox|radio|slider|spinbutton)(?! ")/m;
    assert.doesNotMatch(await page.locator("body").ariaSnapshot(), nameless, panel);
    await page.keyboard.press("Escape");
    await page.locator("#panel").waitFor({ state: "hidden" });
  }
});

test("a pattern that outgrows the memory stops with a message, and is kept", async (context) => {
  const page = await open(context, "about:blank");
  await page.addInitScript(() => Object.defineProperty(navigator, "deviceMemory", { value: 0.02 }));
  await page.goto(`${server.url}?engine=cpu#rle=2o$2o!&rule=B1/S&speed=max&play=1`);
  await says(page, /memory/);
  await press(page, "Back to the start");
  await shows(page, { generation: 0, population: 4 });
});

test("when the engine stops dead, the drawing comes back", async (context) => {
  const page = await open(context, GLIDER_LINK);
  await shows(page, { population: 5 });
  await press(page, "Draw");
  await page.mouse.click(...(await placeOn(page, 100, 100)));
  await shows(page, { population: 6 });
  await page.waitForURL(server.url);
  // A call from the engine that throws ends the instance, just as a panic does.
  await page.workers()[0]?.evaluate(() => {
    const { now } = performance;
    performance.now = () => {
      performance.now = now;
      throw new Error("a test broke the clock");
    };
  });
  await press(page, "Step");
  await says(page, /The engine stopped: a test broke the clock\. The pattern is safe/);
  await shows(page, { generation: 0, population: 6 });
  await press(page, "Step");
  await shows(page, { generation: 1, population: 5 });
});

test("it works offline once it has been loaded", async (context) => {
  const page = await open(context, "#pattern=glider", { ...DESKTOP, serviceWorkers: "allow" });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  server.isDown = true;
  context.after(() => {
    server.isDown = false;
  });
  const later = await page.context().newPage();
  await later.goto(`${server.url}#pattern=acorn&gen=5206`);
  await shows(later, { population: 633 });
  assert.ok((await saved(later, "[data-save=html]")).bytes.length > 500_000);
});
