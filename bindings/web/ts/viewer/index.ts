// Defines `<life-warp>`, and puts one in place of each LifeViewer.
//
// - `element` is the custom element. It shows a `Board`, as the app does.
// - `source` gets its pattern, from its text or its `src`.
// - `lifeviewer` finds the markup of a page that was written for LifeViewer.

import { LifeWarpElement } from "./element.js";
import { replaceLifeViewers } from "./lifeviewer.js";

declare global {
  interface HTMLElementTagNameMap {
    "life-warp": LifeWarpElement;
  }
}

export function installViewer() {
  // A page may load the script twice, from different addresses.
  if (customElements.get("life-warp")) return;
  customElements.define("life-warp", LifeWarpElement);
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", replaceLifeViewers);
  else replaceLifeViewers();
}
