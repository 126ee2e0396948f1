// The app at a phone's size, worked by touch.

import assert from "node:assert/strict";
import { test } from "node:test";
import { GLIDER_LINK, hasColour, LIVE, linkOf, moves, placeOn, shows } from "./support/app.js";
import { PHONE, screenshot, setUp } from "./support/browser.js";

const { open } = setUp();

/** @param {import("playwright-core").Page} page @param {string} name */
function tap(page, name) {
  return page.getByRole("button", { name, exact: true }).filter({ visible: true }).first().tap();
}

/** The controls on the screen that are too small for a finger, or that reach beyond the screen's sides.
 * @param {import("playwright-core").Page} page */
function badTargets(page) {
  return page
    .locator("button:not(.chip, .counts *), select, input[type=range]")
    .evaluateAll((controls) =>
      controls
        .filter((control) => {
          const { width, height, left, right } = control.getBoundingClientRect();
          return width > 0 && (Math.min(width, height) < 44 || left < 0 || right > innerWidth);
        })
        .map((control) => control.outerHTML),
    );
}

test("every control is large, and on the screen", async (context) => {
  const page = await open(context, "", PHONE);
  await moves(page);
  await screenshot(page, "phone-welcome");
  assert.deepEqual(await badTargets(page), []);
  await tap(page, "Patterns");
  await page
    .getByRole("button", { name: /^Gosper/ })
    .first()
    .tap();
  await page.locator("h1", { hasText: "Gosper" }).waitFor();
  await screenshot(page, "phone-gun");
  assert.deepEqual(await badTargets(page), []);
  for (const panel of ["learn", "library", "rule", "share", "menu"]) {
    await page.locator(`[data-panel=${panel}]`).first().dispatchEvent("click");
    assert.deepEqual(await badTargets(page), [], panel);
    await screenshot(page, `phone-${panel}`);
  }
});

test("a tap draws, and a pinch zooms without drawing", async (context) => {
  const page = await open(context, GLIDER_LINK, PHONE);
  await shows(page, { population: 5 });
  await tap(page, "Draw");
  await page.touchscreen.tap(...(await placeOn(page, 60, -60)));
  await shows(page, { population: 6 });

  const devtools = await page.context().newCDPSession(page);
  const [x, y] = await placeOn(page);
  /** @param {"touchStart" | "touchMove"} type @param {number} gap */
  const touch = (type, gap) => {
    const touchPoints = [-1, 1].map((side) => ({ x: x + side * gap, y, id: side + 1 }));
    return devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  await touch("touchStart", 50);
  for (const gap of [60, 80, 100]) await touch("touchMove", gap);
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await hasColour(page, [120, -120], LIVE);
  assert.match(await linkOf(page), /zoom=40&/);
  await shows(page, { population: 6 });
});
