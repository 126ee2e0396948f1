// Goes to a generation.

import { sentence } from "../../core/errors.js";
import type { App } from "../app.js";
import { all, byId } from "../page.js";
import type { Panels, Section } from "./section.js";

export function connectGoTo(app: App, panels: Panels): Section {
  const text = byId<HTMLInputElement>("goto-text");
  async function go() {
    const problem = await app.answer({ goTo: text.value });
    byId("goto-problem").textContent = problem && sentence(problem);
    if (!problem) panels.close();
  }
  byId("goto-form").onsubmit = (event) => {
    event.preventDefault();
    void go();
  };
  for (const example of all<HTMLButtonElement>("#goto-examples button")) {
    example.onclick = () => {
      text.value = example.value;
      void go();
    };
  }
  return { onShow: () => text.select() };
}
