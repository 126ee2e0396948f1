// Shows the editor's status in the bars around the canvas.

import { cssColour } from "../board/drawing.js";
import type { Status } from "../board/types.js";
import { sentence } from "../core/errors.js";
import { element, readable, relabel, setText } from "../elements.js";
import type { App } from "./app.js";
import { all, announce, byId, setAttribute } from "./page.js";

const ENGINES = {
  cpu: "WebAssembly SIMD",
  hashlife: "HashLife",
  gpu: "WebGPU",
  reference: "plain code",
};

export function connectReadouts(app: App) {
  let last: Status | undefined;
  const hasChanged = (status: Status, part: (status: Status) => unknown) =>
    !last || JSON.stringify(part(last)) !== JSON.stringify(part(status));

  app.onStatus((status) => {
    showCounts(status);
    showButtons(status);
    showNames(status, app.isDemonstration);
    showScript(status);
    if (hasChanged(status, ({ scene }) => scene.colours)) showColours(status);
    if (hasChanged(status, ({ states, pen }) => [states, pen])) showPen(status);
    // A screen reader gets the counts whenever the pattern has come to rest.
    if (!status.isMoving && hasChanged(status, (it) => [it.generation, it.isMoving, it.name])) {
      const [generation, population] = [status.generation, status.population ?? "0"].map(readable);
      announce(`${status.name}, paused at generation ${generation}, population ${population}`);
    }
    if (!app.isDemonstration) byId("welcome").hidden = true;
    last = status;
  });
}

function showCounts({ generation, population, activity, speed, isMoving, scene, tool }: Status) {
  for (const [id, digits] of Object.entries({ generation, population })) {
    if (digits === null) continue;
    setText(byId(id), readable(digits));
    setAttribute(byId(id), "data-exact", digits);
  }
  const cell = tool !== "Move" && scene.pointer?.cell.join(", ");
  setText(byId("activity"), isMoving ? activity : cell ? `x, y = ${cell}` : "");
  setText(byId("speed-text"), speed.text);
  const slider = byId<HTMLInputElement>("speed");
  setAttribute(slider, "aria-valuetext", speed.text);
  if (!slider.matches(":active")) slider.valueAsNumber = speed.notch;
}

function showButtons(status: Status) {
  const { isMoving, goal, canUndo, canRedo, canGoBack, tool, isPlacing, pastedRule } = status;
  relabel(byId("play"), isMoving ? "pause" : "play", goal ? "Stop" : isMoving ? "Pause" : "Play");
  const enabled = { Undo: canUndo, Redo: canRedo, Reset: canGoBack, StepBack: canGoBack };
  for (const [command, isEnabled] of Object.entries(enabled)) {
    // A button that was really disabled would lose the keyboard's focus.
    for (const it of all(`[data-command=${command}]`))
      setAttribute(it, "aria-disabled", !isEnabled);
  }
  for (const it of all("[data-tool]")) setAttribute(it, "aria-pressed", it.dataset.tool === tool);
  byId("cells").classList.toggle("moves", tool === "Move" && !isPlacing);
  byId("selection-bar").hidden = !isPlacing && (!status.scene.selection || status.isDragging);
  byId("selection-bar").classList.toggle("is-placing", isPlacing);
  byId("adopt-rule").hidden = !pastedRule;
  setText(byId("adopt-rule"), `Use its rule, ${pastedRule?.slice(0, 30)}`);
}

function showScript({ script }: Status) {
  setText(byId("script-warning"), script.warning ? sentence(script.warning) : "");
  setText(byId("caption"), script.caption ?? "");
}

function showNames(status: Status, isDemonstration: boolean) {
  const { name, rule, chance, grid, engine, isDrawnByGpu } = status;
  setText(byId("name"), name);
  const title = isDemonstration ? "lifewarp: Conway's Game of Life" : `${name} · lifewarp`;
  if (document.title !== title) document.title = title;
  const parts = [rule, chance, grid.topology !== "infinite" && grid.description];
  setText(byId("rule-chip"), parts.filter(Boolean).join(" · "));
  const drawing = isDrawnByGpu ? "WebGPU" : "a 2D canvas";
  setText(byId("engine"), `Running on ${ENGINES[engine]}, and drawn with ${drawing}.`);
}

/** The controls take their colours from the cells. */
function showColours({ scene: { colours } }: Status) {
  const { style, classList } = document.documentElement;
  style.setProperty("--ground", cssColour(colours.themeDead));
  style.setProperty("--accent", cssColour(colours.themeLive));
  classList.toggle(
    "light",
    colours.themeDead.every((channel) => channel > 128),
  );
  all("meta[name=theme-color]")[0]?.setAttribute("content", cssColour(colours.themeDead));
}

function showPen({ states, pen }: Status) {
  const select = byId<HTMLSelectElement>("pen");
  select.hidden = states.length <= 2;
  select.replaceChildren(
    ...states.slice(1).map((_, index) => element("option", {}, `${index + 1}`)),
  );
  select.value = `${pen}`;
  select.style.setProperty("--pen", cssColour(states[pen] ?? [0, 0, 0]));
}
