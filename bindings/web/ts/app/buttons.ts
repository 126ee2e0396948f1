// Gives the page's buttons their icons, and carries out what their `data-` attributes ask for.

import type { Command, Tool } from "../board/types.js";
import { type IconName, icon } from "../elements.js";
import { type App, EMPTY_PATTERN } from "./app.js";
import { all, byId, dismissMessage, showError } from "./page.js";
import type { Panels } from "./panels/index.js";

const SOUP_DENSITY = 0.35;

export type Actions = ReturnType<typeof actionsOf>;

function actionsOf(app: App, panels: Panels) {
  const pastedText = () => byId<HTMLTextAreaElement>("paste-text").value;
  /** A rule from a file has no name that would find it again, so a new pattern then gets Life. */
  const currentRule = () => (app.status?.hasRuleTable ? undefined : app.status?.rule);
  return {
    async new() {
      panels.close();
      const view = { x: "0", y: "0", zoom: 20 };
      const opening = { pattern: EMPTY_PATTERN, viewpoint: view, speed: "8" };
      await app.open(opening, { inputs: [{ command: { Use: "Draw" } }] });
      app.board.canvas.focus({ focusVisible: false });
    },
    soup() {
      const side = Number(byId<HTMLSelectElement>("soup-size").value);
      const seed = `${Math.floor(Math.random() * 1e6)}`;
      panels.closeIfInTheWay();
      const pattern = { soup: SOUP_DENSITY };
      void app.open({ pattern, seed, size: [side, side], rule: currentRule(), plays: true });
    },
    open: () => byId("file").click(),
    placeText() {
      app.board.send({ place: pastedText() });
      panels.closeIfInTheWay();
    },
    async openText() {
      if (await app.open({ pattern: { text: pastedText() } })) panels.closeIfInTheWay();
    },
    async fill() {
      const problem = await app.answer({ fill: SOUP_DENSITY });
      if (problem) showError(problem);
    },
    rotate: () => app.command({ Turn: "Clockwise" }),
    flip: () => app.command({ Turn: "LeftRight" }),
    toggleGraph: () => app.changeLook({ graph: !app.status?.look.graph }),
    dismiss: dismissMessage,
    closePanel: () => panels.close(),
    closeWelcome() {
      byId("welcome").hidden = true;
    },
  };
}

export function connectButtons(app: App, panels: Panels): Actions {
  const actions = actionsOf(app, panels);
  for (const button of all("button")) {
    const { icon: name, key, command, tool, panel, action } = button.dataset;
    if (name) button.prepend(icon(name as IconName));
    if (button.ariaLabel) button.title = button.ariaLabel + (key ? ` (${key})` : "");
    button.addEventListener("click", () => {
      if (button.ariaDisabled === "true") return;
      if (command || tool) dismissMessage();
      if (command) app.command(command as Command);
      if (tool) app.command({ Use: tool as Tool });
      if (panel) panels.toggle(panel);
      if (action) void actions[action as keyof Actions]();
    });
  }
  const [speed, pen] = [byId<HTMLInputElement>("speed"), byId<HTMLSelectElement>("pen")];
  speed.oninput = () => app.board.send({ speedNotch: speed.valueAsNumber });
  pen.onchange = () => app.command({ Pen: Number(pen.value) });
  app.board.canvas.addEventListener("pointerdown", actions.closeWelcome);
  return actions;
}
