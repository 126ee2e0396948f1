// The side panel, which shows one of the page's sections at a time.
//
// Each other file here connects one section, and returns what to do when it is shown and hidden.

import type { App } from "../app.js";
import { all, byId, setAttribute } from "../page.js";
import { connectAbout } from "./about.js";
import { connectChance } from "./chance.js";
import { connectGoTo } from "./go-to.js";
import { connectIdentify } from "./identify.js";
import { connectLearn } from "./learn.js";
import { connectLibrary } from "./library.js";
import { connectLook } from "./look.js";
import { connectMenu } from "./menu.js";
import { connectRule } from "./rule.js";
import type { Panels, Section } from "./section.js";
import { connectShare } from "./share.js";

export type { Panels };

export function connectPanels(app: App): Panels {
  let shown: string | undefined;
  /** What had the focus before the panel opened. */
  let opener: Element | null = null;

  function show(id: string | undefined) {
    if (shown) sections[shown]?.onHide?.();
    else opener = document.activeElement;
    const hadFocus = byId("panel").contains(document.activeElement);
    shown = id;
    byId("panel").hidden = !id;
    for (const section of all("#panel > section")) section.hidden = section.id !== id;
    for (const it of all("nav [data-panel]"))
      setAttribute(it, "aria-expanded", it.dataset.panel === id);
    if (!id) {
      const canTakeFocus =
        opener instanceof HTMLElement &&
        opener.offsetParent &&
        opener.matches(":focus-visible, nav *");
      if (hadFocus) (canTakeFocus ? (opener as HTMLElement) : app.board.canvas).focus();
      return;
    }
    byId("welcome").hidden = true;
    byId("panel-title").textContent = byId(id).dataset.title ?? "";
    (all(`#${id} [data-first-focus]`)[0] ?? byId("panel-title")).focus();
    void sections[id]?.onShow?.();
  }

  const panels: Panels = {
    show,
    toggle: (id) => show(id === shown ? undefined : id),
    close: () => show(undefined),
    closeIfInTheWay: () => matchMedia("(max-width: 680px)").matches && show(undefined),
  };
  const sections: Record<string, Section> = {
    about: connectAbout(app),
    chance: connectChance(app),
    goto: connectGoTo(app, panels),
    identify: connectIdentify(app),
    learn: connectLearn(app),
    library: connectLibrary(app, panels),
    look: connectLook(app),
    menu: connectMenu(app, panels),
    rule: connectRule(app, panels),
    share: connectShare(app),
  };
  show(undefined);
  return panels;
}
