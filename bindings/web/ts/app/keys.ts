// The keyboard. The keys are the desktop window's, except where a browser has a use for them.

import { moveTo } from "../board/gestures.js";
import type { Command, Gesture, Pixel } from "../board/types.js";
import { element } from "../elements.js";
import type { App } from "./app.js";
import type { Actions } from "./buttons.js";
import { announce, byId, dismissMessage } from "./page.js";
import type { Panels } from "./panels/index.js";

/** The keys, what they do, and how. An entry with no action is handled elsewhere, and only listed. */
type Binding = [keys: string, meaning: string, action?: Command | (() => unknown)];

const ARROWS: Record<string, Pixel> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function bindingsOf(app: App, panels: Panels, actions: Actions, cursor: Cursor): Binding[] {
  const toggle = (part: "trails" | "glow" | "lines") => () =>
    app.changeLook({ [part]: !app.status?.look[part] });
  return [
    ["Enter", "Play or pause", "Toggle"],
    ["Space", "Step", "Step"],
    ["Backspace", "Step back", "StepBack"],
    ["Home", "Back to the start", "Reset"],
    ["+ =", "Faster", "Faster"],
    ["-", "Slower", "Slower"],
    ["J", "Go to a generation", () => panels.toggle("goto")],
    ["]", "Zoom in", "ZoomIn"],
    ["[", "Zoom out", "ZoomOut"],
    ["F", "Fit the pattern", "Fit"],
    ["T", "Keep the pattern in view", "Follow"],
    ["M", "Move", { Use: "Move" }],
    ["D", "Draw", { Use: "Draw" }],
    ["E", "Erase", { Use: "Erase" }],
    ["/", "Line", { Use: "Line" }],
    ["S", "Select", { Use: "Select" }],
    ["Arrows", "Move the view, or a tool's cursor. With Shift, drag the cursor"],
    [".", "Click at the cursor", () => cursor.click()],
    ["Ctrl+A", "Select all", "SelectAll"],
    ["Ctrl+C", "Copy", "Copy"],
    ["Ctrl+X", "Cut", "Cut"],
    ["Ctrl+V", "Paste"],
    ["Delete", "Clear", "Clear"],
    [">", "Rotate right", { Turn: "Clockwise" }],
    ["<", "Rotate left", { Turn: "Anticlockwise" }],
    ["X", "Flip sideways", { Turn: "LeftRight" }],
    ["Y", "Flip upside down", { Turn: "TopBottom" }],
    ["N", "Advance the selection", "AdvanceSelection"],
    ["Ctrl+Z", "Undo", "Undo"],
    ["Ctrl+Y Ctrl+Shift+Z", "Redo", "Redo"],
    ["Escape", "Close, deselect or stop", () => cancel(app, panels)],
    ["Ctrl+O", "Open a file", actions.open],
    ["Ctrl+S", "Save or share", () => panels.toggle("share")],
    ["P", "Patterns", () => panels.toggle("library")],
    ["R", "Rule and grid", () => panels.toggle("rule")],
    ["Z", "Synchrony and noise", () => panels.toggle("chance")],
    ["I", "Identify", () => panels.toggle("identify")],
    ["G", "Population graph", actions.toggleGraph],
    ["A", "Trails", toggle("trails")],
    ["B", "Glow", toggle("glow")],
    ["L", "Grid lines", toggle("lines")],
    ["?", "This list", () => panels.toggle("keys")],
  ];
}

function cancel(app: App, panels: Panels) {
  const { isPlacing, goal, scene } = app.status ?? {};
  const isInPanel = byId("panel").contains(document.activeElement);
  const hasSomethingToCancel = isPlacing || goal || (scene?.selection && !isInPanel);
  dismissMessage();
  if (hasSomethingToCancel || byId("panel").hidden) app.command("Cancel");
  else panels.close();
}

function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  return ctrlKey || metaKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${name}` : name;
}

/** Whether the focused control, or the browser, has its own use for the key. */
function isTaken(event: KeyboardEvent, name: string): boolean {
  const target = event.target as HTMLElement;
  if (name === "Escape") return false;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])")) {
    return true;
  }
  if (["Ctrl+C", "Ctrl+X"].includes(name)) return getSelection()?.isCollapsed === false;
  const isForControls = ["Enter", "Space", "Home"].includes(name) || name in ARROWS;
  return isForControls && !target.matches("body, #cells");
}

/** Stands in for the pointer, so that every tool works from the keyboard. */
class Cursor {
  readonly #app: App;
  #pixel: Pixel | undefined;
  #isDragging = false;

  constructor(app: App) {
    this.#app = app;
    app.board.canvas.addEventListener("pointermove", () => {
      this.#pixel = undefined;
    });
  }

  #send(...gestures: Gesture[]) {
    this.#app.board.send(...gestures.map((gesture) => ({ gesture })));
  }

  #place(): Pixel {
    const { pointer, size = [0, 0] } = this.#app.status?.scene ?? {};
    const [[left, top], [right, bottom]] = pointer?.outline ?? [[0, 0], size];
    this.#pixel ??= [(left + right) / 2, (top + bottom) / 2];
    return this.#pixel;
  }

  move([across, down]: Pixel, drags: boolean) {
    const scene = this.#app.status?.scene;
    if (!scene) return;
    const from = this.#place();
    if (drags && !this.#isDragging) {
      this.#send(moveTo(from), { Press: { button: "Left", has_shift: false } });
      this.#isDragging = true;
    }
    const step = Math.max(1, scene.cellPixels);
    const to: Pixel = [from[0] + across * step, from[1] + down * step];
    if (to[0] > 0 && to[1] > 0 && to[0] < scene.size[0] && to[1] < scene.size[1]) {
      this.#pixel = to;
    } else {
      // At the edge, the cells move under the cursor instead.
      const by: Pixel = [-across * step, -down * step];
      this.#app.board.send({ pinch: { by, factor: 1, anchor: from } });
    }
    this.#app.board.send({ gesture: moveTo(this.#place()) }, "readCell");
  }

  endDrag() {
    if (this.#isDragging) this.#send({ Release: "Left" });
    this.#isDragging = false;
  }

  click() {
    const press: Gesture = { Press: { button: "Left", has_shift: false } };
    this.#send(moveTo(this.#place()), press, { Release: "Left" });
    this.#app.board.send("readCell");
  }
}

export function connectKeys(app: App, panels: Panels, actions: Actions) {
  const cursor = new Cursor(app);
  const bindings = bindingsOf(app, panels, actions, cursor);
  for (const [keys, meaning] of bindings) {
    const key = element("kbd", {}, keys.split(" ")[0] ?? "");
    byId("key-list").append(element("dt", {}, key), element("dd", {}, meaning));
  }

  addEventListener("keydown", (event) => {
    // Some keyboards type [ and ] with AltGr or Option, which a browser reports as Alt.
    const isTypedWithAlt = event.altKey && /^[^\w\s]$/.test(event.key);
    const name = isTypedWithAlt ? event.key : nameOf(event);
    if ((event.altKey && !isTypedWithAlt) || isTaken(event, name)) return;
    const [arrow, action] = [
      ARROWS[name],
      bindings.find(([it]) => it.split(" ").includes(name))?.[2],
    ];
    if (!arrow && !action) return;
    event.preventDefault();
    if (arrow && app.status?.tool === "Move" && !app.status.isPlacing) app.command({ Pan: arrow });
    else if (arrow) cursor.move(arrow, event.shiftKey);
    else if (typeof action === "function") action();
    else if (action) app.command(action);
  });
  addEventListener("keyup", ({ key }) => key === "Shift" && cursor.endDrag());
  addEventListener("blur", () => cursor.endDrag());
  // After a click on a button, Enter and Space should still run the pattern.
  for (const bar of ["#stage", "footer"]) {
    document.querySelector(bar)?.addEventListener("click", (event) => {
      const isOnPanelButton = (event.target as Element).closest("[data-panel], select");
      const isByPointer = (event as MouseEvent).detail > 0;
      if (isByPointer && !isOnPanelButton) app.board.canvas.focus({ focusVisible: false });
    });
  }
  app.onNotice((notice) => {
    if (!("cell" in notice)) return;
    const { x, y, state } = notice.cell;
    announce(`${["dead", "alive"][state] ?? `state ${state}`} at ${x}, ${y}`);
  });
}
