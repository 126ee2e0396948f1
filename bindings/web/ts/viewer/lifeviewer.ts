// Takes over the markup of a page that was written for LifeViewer.
//
// Such a page has boxes of one class, each with an element that holds a pattern, and a canvas. The
// first two words of `<meta name="LifeViewer">` name the class and that element. Each canvas is
// replaced with a `<life-warp>`. The commands in a pattern's comments are the engine's business.

import { element } from "../elements.js";
import { textOf } from "./source.js";

export function replaceLifeViewers() {
  const meta = document.querySelector<HTMLMetaElement>('meta[name="LifeViewer" i]');
  const [boxClass = "rle", holderTag = "code", ...flags] = meta?.content.match(/\S+/g) ?? [];
  for (const box of [...document.getElementsByClassName(boxClass)]) {
    const [holder, canvas] = [box.getElementsByTagName(holderTag)[0], box.querySelector("canvas")];
    if (!(holder instanceof HTMLElement) || !canvas) continue;
    const size = { width: canvas.getAttribute("width"), height: canvas.getAttribute("height") };
    const viewer = element("life-warp", {}, textOf(holder));
    for (const [side, points] of Object.entries(size))
      if (points) viewer.setAttribute(side, points);
    canvas.replaceWith(viewer);
    // Readers may edit a text area, and its viewer then shows the new pattern.
    holder.addEventListener("change", () => viewer.replaceChildren(textOf(holder)));
    if (flags.includes("hide")) holder.hidden = true;
  }
}
