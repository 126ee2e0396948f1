// Reads and works the app as a user does.

import { readFileSync } from "node:fs";
import { importModule } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Waits until the app shows these counts.
 * @param {Page} page
 * @param {{ generation?: number | bigint, population?: number | bigint }} counts
 */
export async function shows(page, counts) {
  const each = Object.entries(counts).map(([id, count]) => `:has(#${id}[data-exact="${count}"])`);
  await page.waitForSelector(`body${each.join("")}`);
}

/** @param {Page} page */
export async function generationOf(page) {
  return Number(await page.locator("#generation[data-exact]").getAttribute("data-exact"));
}

/** Waits until the pattern has run on from where it is now. @param {Page} page */
export async function moves(page) {
  const now = await generationOf(page);
  await page.waitForSelector(`#generation:not([data-exact="${now}"])`);
}

/** @param {Page} page @param {string} name */
export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).filter({ visible: true }).first().click();
}

/** Waits for a message. @param {Page} page @param {RegExp} hasText */
export function says(page, hasText) {
  return page.locator("#message-text", { hasText }).waitFor();
}

/** Clicks a button of the share panel, and returns the file. @param {Page} page @param {string} selector */
export async function saved(page, selector) {
  if (await page.locator("#share").isHidden()) await press(page, "Share");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** The digest of the cells on the screen, by way of a saved file. @param {Page} page */
export async function digestOf(page) {
  const { Simulation } = await importModule();
  const digest = await (
    await Simulation.open((await saved(page, "[data-save=rle]")).bytes)
  ).digest();
  await press(page, "Close the panel");
  return digest;
}

/** @param {Page} page */
export async function linkOf(page) {
  await press(page, "Share");
  await page.waitForFunction(() =>
    document.querySelector("input[readonly]:not(:placeholder-shown)[placeholder]"),
  );
  const link = await page.inputValue("#share-link");
  await press(page, "Close the panel");
  return link;
}

/** The middle of the canvas, moved by so many CSS pixels. @param {Page} page */
export async function placeOn(page, right = 0, down = 0) {
  const {
    x = 0,
    y = 0,
    width = 0,
    height = 0,
  } = (await page.locator("#cells").boundingBox()) ?? {};
  return /** @type {[number, number]} */ ([x + width / 2 + right, y + height / 2 + down]);
}

/** Drags between two places, which are relative to the canvas's middle.
 * @param {Page} page @param {[number, number]} from @param {[number, number]} to */
export async function drag(page, from, to) {
  await page.mouse.move(...(await placeOn(page, ...from)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOn(page, ...to)), { steps: 3 });
  await page.mouse.up();
}

/** Waits until the canvas has this colour at a place relative to its middle.
 * @param {Page} page @param {[number, number]} place @param {number[]} colour */
export function hasColour(page, place, colour) {
  return page.waitForFunction(
    ({ place: [right, down], colour }) => {
      const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("#cells"));
      const [x, y] = [
        canvas.width / 2 + right * devicePixelRatio,
        canvas.height / 2 + down * devicePixelRatio,
      ];
      const pixel = canvas.getContext("2d")?.getImageData(x, y, 1, 1).data;
      return colour.every((channel, index) => pixel?.[index] === channel);
    },
    { place, colour },
  );
}

export const LIVE = [126, 240, 200];
export const DEAD = [16, 20, 28];
/** A glider at 20 pixels a cell, with its dead middle cell in the middle of the canvas. */
export const GLIDER_LINK = "#rle=bo$2bo$3o!&x=1&y=1&zoom=20";
