// The pattern's name, author and comments.

import type { App } from "../app.js";
import { byId } from "../page.js";
import type { Section } from "./section.js";

export function connectAbout(app: App): Section {
  let shownName: string | undefined;
  async function onShow() {
    shownName = app.status?.name;
    const { value } = await app.board.ask<{ author: string | null; comments: string }>("notes");
    byId("about-name").textContent = `${shownName}${value.author ? `, by ${value.author}` : ""}`;
    byId("about-text").textContent = value.comments || "This pattern has no comments.";
  }
  app.onStatus(({ name }) => {
    if (!byId("about").hidden && name !== shownName) void onShow();
  });
  return { onShow };
}
