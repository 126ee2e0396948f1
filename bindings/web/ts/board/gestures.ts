// Turns the mouse, a pen and fingers on a board's canvas into the editor's input.
//
// One finger acts as the left button, and two pan and zoom. A first finger may be the start of a
// pinch, so it presses only once it has moved, rested or lifted. Otherwise every pinch would draw a dot.

import type { Board } from "./board.js";
import type { Button, Gesture, Pixel } from "./types.js";

const TOUCH_DELAY_MS = 150;
const TOUCH_SLOP_POINTS = 8;
/** A wheel sends at least this much for each notch. A touchpad sends many smaller amounts. */
const MIN_NOTCH = 40;
const BUTTONS: Button[] = ["Left", "Other", "Right"];

export function moveTo(pixel: Pixel): Gesture {
  return { Move: { pixel, is_over_canvas: true } };
}

function middleAndGap([first, second]: Pixel[]): { middle: Pixel; gap: number } | undefined {
  if (!first || !second) return undefined;
  const middle: Pixel = [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2];
  return { middle, gap: Math.max(1, Math.hypot(first[0] - second[0], first[1] - second[1])) };
}

export class Gestures {
  readonly #board: Board;
  readonly #fingers = new Map<number, Pixel>();
  /** Where a first finger came down, while it has yet to press. */
  #waiting: { pixel: Pixel; timer: ReturnType<typeof setTimeout> } | undefined;
  /** Whether the current touch has had a second finger at any time. */
  #hasPinched = false;
  #heldButton: Button = "Left";

  /** `takesWheel` says whether the wheel zooms now, or is left to scroll the page. */
  constructor(board: Board, takesWheel: (event: WheelEvent) => boolean, signal?: AbortSignal) {
    this.#board = board;
    const { canvas } = board;
    const options = { signal, passive: false };
    canvas.addEventListener("pointerdown", (event) => this.#down(event), options);
    canvas.addEventListener("pointermove", (event) => this.#move(event), options);
    canvas.addEventListener("pointerup", (event) => this.#up(event), options);
    canvas.addEventListener("pointercancel", (event) => this.#cancel(event), options);
    canvas.addEventListener("pointerleave", () => this.#send("Leave"), options);
    canvas.addEventListener("contextmenu", (event) => event.preventDefault(), options);
    canvas.addEventListener("wheel", (event) => takesWheel(event) && this.#wheel(event), options);
  }

  #send(...gestures: Gesture[]) {
    this.#board.send(...gestures.map((gesture) => ({ gesture })));
  }

  #pixelOf({ clientX, clientY }: MouseEvent): Pixel {
    const { canvas, pixelsPerPoint } = this.#board;
    const { left, top, width, height } = canvas.getBoundingClientRect();
    // A page may have scaled the canvas with a transform.
    const [across, down] = [canvas.clientWidth / width, canvas.clientHeight / height];
    return [(clientX - left) * across * pixelsPerPoint, (clientY - top) * down * pixelsPerPoint];
  }

  #down(event: PointerEvent) {
    const pixel = this.#pixelOf(event);
    this.#board.canvas.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") {
      this.#heldButton = BUTTONS[event.button] ?? "Other";
      this.#send(moveTo(pixel), { Press: { button: this.#heldButton, has_shift: event.shiftKey } });
      return;
    }
    this.#fingers.set(event.pointerId, pixel);
    if (this.#fingers.size === 1) {
      this.#hasPinched = false;
      this.#waiting = { pixel, timer: setTimeout(() => this.#pressFinger(), TOUCH_DELAY_MS) };
    } else {
      this.#stopWaiting();
      this.#hasPinched = true;
      this.#send("LoseFocus", "Leave");
    }
  }

  #stopWaiting(): Pixel | undefined {
    const waiting = this.#waiting;
    clearTimeout(waiting?.timer);
    this.#waiting = undefined;
    return waiting?.pixel;
  }

  #pressFinger() {
    const pixel = this.#stopWaiting();
    if (!pixel) return;
    this.#send(moveTo(pixel));
    // A pattern that is being placed follows the finger, and is put down where the finger lifts.
    if (!this.#board.status?.isPlacing) this.#send({ Press: { button: "Left", has_shift: false } });
  }

  #move(event: PointerEvent) {
    const pixel = this.#pixelOf(event);
    if (event.pointerType !== "touch") return this.#send(moveTo(pixel));
    if (!this.#fingers.has(event.pointerId)) return;
    const before = middleAndGap([...this.#fingers.values()]);
    this.#fingers.set(event.pointerId, pixel);
    const after = middleAndGap([...this.#fingers.values()]);
    if (before && after) {
      const by: Pixel = [after.middle[0] - before.middle[0], after.middle[1] - before.middle[1]];
      this.#board.send({ pinch: { by, factor: after.gap / before.gap, anchor: after.middle } });
    }
    if (this.#hasPinched) return;
    const [x, y] = this.#waiting?.pixel ?? pixel;
    const slop = TOUCH_SLOP_POINTS * this.#board.pixelsPerPoint;
    if (Math.hypot(pixel[0] - x, pixel[1] - y) > slop) this.#pressFinger();
    if (!this.#waiting) this.#send(moveTo(pixel));
  }

  #up(event: PointerEvent) {
    if (event.pointerType !== "touch") return this.#send({ Release: this.#heldButton });
    this.#fingers.delete(event.pointerId);
    if (this.#hasPinched) return;
    this.#pressFinger();
    if (this.#board.status?.isPlacing) this.#send({ Press: { button: "Left", has_shift: false } });
    this.#send({ Release: "Left" });
  }

  /** The browser has taken the pointer, as it does to scroll the page. */
  #cancel(event: PointerEvent) {
    this.#fingers.delete(event.pointerId);
    this.#stopWaiting();
    this.#send("LoseFocus");
  }

  #wheel(event: WheelEvent) {
    event.preventDefault();
    const anchor = this.#pixelOf(event);
    const isInLines = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL;
    if (isInLines || Math.abs(event.deltaY) >= MIN_NOTCH) {
      this.#send(moveTo(anchor), { Zoom: Math.SQRT2 ** -Math.sign(event.deltaY) });
      return;
    }
    // A pinch on a touchpad arrives as the wheel with Ctrl.
    const factor = Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.004));
    this.#board.send({ pinch: { by: [0, 0], factor, anchor } });
  }
}
