// Says what the pattern or the selection is.

import { messageOf, sentence } from "../../core/errors.js";
import { element, readable } from "../../elements.js";
import type { Identity } from "../../simulation.js";
import type { App } from "../app.js";
import { byId } from "../page.js";
import { onACopy } from "./background.js";
import { card } from "./cards.js";
import type { Section } from "./section.js";

const MAX_KINDS = 100;

export function connectIdentify(app: App): Section {
  const [headline, facts] = [byId("identify-headline"), byId("identify-facts")];
  const objects = byId("identify-objects");
  let running = new AbortController();

  function show(identity: Identity) {
    headline.textContent = sentence(identity.headline);
    const others = identity.facts.filter(([label]) => label !== "Objects");
    facts.append(
      ...others.flatMap(([label, text]) => [element("dt", {}, label), element("dd", {}, text)]),
    );
    const kinds = Object.entries(identity.objects ?? {}).sort((one, other) => other[1] - one[1]);
    for (const [apgcode, count] of kinds.slice(0, MAX_KINDS)) {
      const title = `${readable(`${count}`)} × ${identity.names[apgcode] ?? "unnamed"}`;
      const button = card(app, apgcode, title, apgcode);
      button.title = "Open it alone";
      button.onclick = () => app.open({ pattern: { text: apgcode }, rule: identity.rule });
      objects.append(element("li", {}, button));
    }
  }

  async function onShow() {
    running.abort();
    running = new AbortController();
    const of = app.status?.scene.selection ? "selection" : "now";
    headline.textContent = `Running a copy of the ${of === "now" ? "pattern" : of}…`;
    facts.replaceChildren();
    objects.replaceChildren();
    try {
      const identity = await onACopy(app, of, running.signal, (copy) => copy.identify());
      if (identity) show(identity);
    } catch (error) {
      headline.textContent = sentence(messageOf(error));
    }
  }

  byId("identify-again").onclick = onShow;
  return { onShow, onHide: () => running.abort() };
}
