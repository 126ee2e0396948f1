// Lists the patterns in a zip archive that holds several, such as LifeWiki's collection.

import { shared } from "../../core/connection.js";
import type { NamedFile } from "../../core/protocol.js";
import { element, readable } from "../../elements.js";
import type { App } from "../app.js";
import { byId } from "../page.js";
import type { Entry } from "./library.js";
import type { Panels } from "./section.js";

const MAX_SHOWN = 100;

/** Shows the panel and returns `true`, if `file` is such an archive. */
export async function browseArchive(app: App, panels: Panels, file: NamedFile): Promise<boolean> {
  if (!/\.zip$/i.test(file.name)) return false;
  const request = { collection: file.name };
  const answer = await shared.call<Entry[] | null>({ build: "full", request, files: [file] });
  const entries = answer.value;
  if (!entries) return false;

  function item({ name, title, description }: Entry): HTMLElement {
    const button = element("button", {}, element("b", {}, title), description.slice(0, 160));
    button.onclick = () => {
      panels.closeIfInTheWay();
      void app.open({ pattern: { file, path: name } });
    };
    return button;
  }

  const search = byId<HTMLInputElement>("archive-search");
  const show = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = entries.filter(({ name, title, description }) => {
      const text = `${name} ${title} ${description}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const rest = found.length > MAX_SHOWN ? `. These are the first ${MAX_SHOWN}` : "";
    byId("archive-count").textContent = `${readable(`${found.length}`)} in ${file.name}${rest}`;
    byId("archive-list").replaceChildren(...found.slice(0, MAX_SHOWN).map(item));
  };
  [search.value, search.oninput] = ["", show];
  show();
  byId("archive-again").hidden = false;
  panels.show("archive");
  return true;
}
