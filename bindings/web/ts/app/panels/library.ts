// Browses and searches the library of patterns.

import { shared } from "../../core/connection.js";
import { element, icon } from "../../elements.js";
import type { App } from "../app.js";
import { byId } from "../page.js";
import { card } from "./cards.js";
import type { Panels, Section } from "./section.js";

const PAGE_LENGTH = 40;

export interface Entry {
  name: string;
  title: string;
  description: string;
}

interface Listing {
  /** Each category's name and title. */
  categories: [string, string][];
  entries: Entry[];
}

export function connectLibrary(app: App, panels: Panels): Section {
  const search = byId<HTMLInputElement>("library-search");
  const category = byId<HTMLSelectElement>("library-category");
  const [list, more] = [byId("library-list"), byId("library-more")];
  let entries: Entry[] = [];

  function item({ name, title, description }: Entry): HTMLElement {
    const open = card(app, name, title, description);
    open.onclick = () => {
      panels.closeIfInTheWay();
      void app.open({ pattern: { text: name }, plays: true });
    };
    const label = `Add ${title} to the grid`;
    const add = element(
      "button",
      { "aria-label": label, title: label, "data-icon": "plus" },
      icon("plus"),
    );
    add.onclick = () => {
      app.board.send({ place: name });
      panels.closeIfInTheWay();
      app.board.canvas.focus();
    };
    return element("li", {}, open, add);
  }

  function showMore() {
    const shown = list.children.length;
    list.append(...entries.slice(shown, shown + PAGE_LENGTH).map(item));
    more.hidden = list.children.length === entries.length;
  }

  async function refresh() {
    const request = { library: { words: search.value, category: category.value || null } };
    const { value } = await shared.call<Listing>({ build: "full", request });
    if (category.length === 0) {
      const choices = [["", "All kinds"], ...value.categories];
      category.append(
        ...choices.map(([name = "", title = ""]) => element("option", { value: name }, title)),
      );
    }
    entries = value.entries;
    const count = entries.length === 1 ? "1 pattern" : `${entries.length || "No"} patterns`;
    byId("library-count").textContent = count;
    list.replaceChildren();
    showMore();
  }

  search.oninput = refresh;
  category.onchange = refresh;
  more.onclick = () => {
    const next = list.children.length;
    showMore();
    list.children[next]?.querySelector("button")?.focus();
  };
  return { onShow: refresh };
}
