// The menu's list of the user's drawings. Its other entries are plain buttons of the page.

import { element } from "../../elements.js";
import type { App } from "../app.js";
import { byId } from "../page.js";
import { allWorks, type Work } from "../storage.js";
import type { Panels, Section } from "./section.js";

export function connectMenu(app: App, panels: Panels): Section {
  function entry(work: Work): HTMLElement {
    const time = new Date(work.time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const button = element("button", {}, work.name, " ", element("small", {}, time));
    button.onclick = () => {
      panels.closeIfInTheWay();
      void app.open(work.opening, { work });
    };
    return button;
  }
  return {
    async onShow() {
      const drawings = (await allWorks()).filter(({ isEdited }) => isEdited);
      byId("works-section").hidden = drawings.length === 0;
      byId("works").replaceChildren(...drawings.map(entry));
    },
  };
}
