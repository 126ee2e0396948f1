// A pattern in a list, with a picture that is drawn once it scrolls into sight.

import { shared } from "../../core/connection.js";
import { element } from "../../elements.js";
import type { App } from "../app.js";

const SIDE_POINTS = 64;
const MARGIN_POINTS = 6;
const MAX_CELL_POINTS = 8;

const drawers = new WeakMap<Element, () => Promise<void>>();
const visibilityObserver = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    visibilityObserver.unobserve(target);
    // Some patterns have no picture, such as the apgcode of one that grows.
    drawers
      .get(target)?.()
      .catch(() => {});
  }
});

async function drawThumbnail(canvas: HTMLCanvasElement, text: string, theme: string) {
  const side = Math.round(SIDE_POINTS * devicePixelRatio);
  const room = Math.floor(side - 2 * MARGIN_POINTS * devicePixelRatio);
  const { bitmap } = await shared.call({
    build: "full",
    request: { thumbnail: [text, room, theme] },
  });
  [canvas.width, canvas.height] = [side, side];
  const context = canvas.getContext("2d");
  if (!bitmap || !context) return;
  const filling = room / Math.max(bitmap.width, bitmap.height);
  const scale =
    filling < 2 ? filling : Math.floor(Math.min(filling, MAX_CELL_POINTS * devicePixelRatio));
  const [width, height] = [bitmap.width * scale, bitmap.height * scale];
  context.imageSmoothingEnabled = filling < 2;
  context.drawImage(bitmap, (side - width) >> 1, (side - height) >> 1, width, height);
  bitmap.close();
}

/** A button that shows the pattern `text`, which is a name or an apgcode. */
export function card(app: App, text: string, title: string, description: string): HTMLElement {
  const canvas = element("canvas", { "aria-hidden": "true", width: "1", height: "1" });
  drawers.set(canvas, () => drawThumbnail(canvas, text, app.status?.look.theme ?? "dark"));
  visibilityObserver.observe(canvas);
  const words = element("span", {}, element("b", {}, title), element("small", {}, description));
  return element("button", { class: "card", title: description }, canvas, words);
}
