// A `Board` shows one of the engine's editors on a canvas. The app has one, and so has each viewer.
//
// It runs the editor in *turns*. A turn sends the input that has gathered, lets the pattern run for a
// few milliseconds, and brings back a status and perhaps a picture. A board has one turn under way at
// most, so all the boards on a page get equal shares of the Worker, and one that takes no turns costs
// nothing. `drawing` puts the result on the canvas, and `gestures` turns pointers into input.

import { defaultMaxMemory, newId, shared } from "../core/connection.js";
import { LifewarpError } from "../core/errors.js";
import type { Answer, Build, NamedFile } from "../core/protocol.js";
import { type Opening, startOf, type Viewpoint } from "../opening.js";
import { draw, type Pictures } from "./drawing.js";
import type { Input, Look, Notice, Pixel, Status, Turn } from "./types.js";

/** The working time between one picture and the next, which all the running boards share. */
const ROUND_MS = 12;
const MIN_SLICE_MS = 2;
/**
 * A larger canvas is drawn at a lower resolution, because the extra detail is not worth its cost.
 */
const MAX_PIXELS = 3840 * 2160;

export interface BoardListener {
  /** Called when the canvas has been drawn. */
  onStatus(status: Status): void;
  onNotice(notice: Notice): void;
  /** The editor has ended, because the engine stopped or the GPU was lost. Open it again. */
  onLost(error: Error): void;
}

export interface OpenOptions {
  build: Build;
  /** `any` takes even a software adapter, which is slow, and is for tests. */
  gpu?: "hardware" | "any";
  engine?: string;
  /** The display settings. The pattern's own script overrides them. */
  look?: Partial<Look>;
  /** Input for before the first picture. */
  inputs?: Input[];
}

interface OpenEditor {
  id: number;
  build: Build;
  /** Input to send once the pattern has reached the generation at which it opens. */
  onArrival: Input[];
}

let runningBoards = 0;

export class Board {
  readonly canvas: HTMLCanvasElement;
  /** What is on the canvas. */
  status: Status | undefined;
  readonly #listener: BoardListener;
  #editor: OpenEditor | undefined;
  #inputs: Input[] = [];
  #size: Pixel = [1, 1];
  #pixelsPerPoint = 1;
  #isInSight = true;
  #isTakingTurns = false;
  #wantsAnotherTurn = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** A status that has arrived, and is waiting for the browser's next frame. */
  #undrawn: Status | undefined;
  readonly #pictures: Pictures = {};
  #heldNumber: number | undefined;
  #lastOpened = 0;
  readonly #resizing = new ResizeObserver(() => this.#measure());
  readonly #closing = new AbortController();

  constructor(canvas: HTMLCanvasElement, listener: BoardListener) {
    this.canvas = canvas;
    this.#listener = listener;
    this.#resizing.observe(canvas);
    const { signal } = this.#closing;
    document.addEventListener("visibilitychange", () => this.#wake(), { signal });
  }

  /** The number of canvas pixels per CSS pixel. */
  get pixelsPerPoint(): number {
    return this.#pixelsPerPoint;
  }

  /** Whether the pattern is still on its way to the generation at which it was to open. */
  get isArriving(): boolean {
    return Boolean(this.#editor?.onArrival.length);
  }

  set isInSight(isInSight: boolean) {
    this.#isInSight = isInSight;
    this.#wake();
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return;
    const scale = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (width * height)));
    this.#pixelsPerPoint = scale;
    this.#size = [Math.round(width * scale), Math.round(height * scale)];
    this.send({ layout: { size: this.#size, pixelsPerPoint: scale } });
  }

  /**
   * Replaces the pattern. If that fails, the old one stays. It returns `false` if another pattern
   * was asked for in the meantime.
   */
  async open(
    opening: Opening,
    { build, gpu, engine, look = {}, inputs = [] }: OpenOptions,
  ): Promise<boolean> {
    const id = newId();
    this.#lastOpened = id;
    const { start, files } = startOf(opening);
    const maxMemory = Math.min(start.maxMemory ?? Number.POSITIVE_INFINITY, defaultMaxMemory());
    this.#measure();
    const options = { gpu, look, size: this.#size, pixelsPerPoint: this.#pixelsPerPoint };
    const request = { newEditor: [id, { ...start, engine, maxMemory }, options] };
    await shared.call({ build, request, files });
    const editor: OpenEditor = { id, build, onArrival: [] };
    if (this.#lastOpened !== id) {
      closeEditor(editor);
      return false;
    }
    closeEditor(this.#editor);
    [this.#editor, this.#inputs, this.#undrawn] = [editor, [], undefined];
    this.status = undefined;
    this.#heldNumber = undefined;
    // The canvas may have changed its size in the meantime.
    this.#measure();
    const { theme, speed, generation, viewpoint, plays } = opening;
    this.send(...inputs);
    if (theme) this.send({ look: { theme } });
    if (speed) this.send({ speed });
    if (viewpoint) this.send(this.#lookingAt(viewpoint));
    if (generation === undefined || generation === "0") {
      if (plays !== undefined) this.send({ play: plays });
    } else {
      this.send({ goTo: generation });
      // A script's camera may move on the way, so the view is set again.
      const view = viewpoint ? this.#lookingAt(viewpoint) : ({ command: "Fit" } as const);
      editor.onArrival.push(view, { play: plays ?? false });
    }
    return true;
  }

  #lookingAt({ x, y, zoom, span }: Viewpoint): Input {
    const shrinking = span ? Math.min(1, this.#span / span) : 1;
    return { lookAt: { x, y, cellPixels: zoom * shrinking * this.#pixelsPerPoint } };
  }

  get #span(): number {
    return Math.round(Math.min(...this.#size) / this.#pixelsPerPoint);
  }

  /** How to open the same pattern again as it is now: its generation, its view and its speed. */
  get presentation(): Omit<Opening, "pattern"> {
    if (!this.status) return {};
    const { goal, generation, isMoving, scene, speed, look } = this.status;
    const [x, y] = scene.middle;
    return {
      generation: goal ?? generation,
      viewpoint: { x, y, zoom: scene.cellPixels / this.#pixelsPerPoint, span: this.#span },
      theme: look.theme,
      speed: `${speed.rate ?? "max"}`,
      plays: isMoving && goal === null,
    };
  }

  send(...inputs: Input[]) {
    if (!this.#editor) return;
    this.#inputs.push(...inputs);
    this.#wake();
  }

  /** Makes a request of the editor, after any input that was sent before. */
  async ask<Value>(request: unknown, files?: NamedFile[]): Promise<Answer<Value>> {
    const editor = this.#editor;
    if (!editor) throw new LifewarpError("failed", "no pattern is open");
    const inputs = this.#inputs.splice(0);
    return shared.call({
      build: editor.build,
      request: { editor: [editor.id, inputs, request] },
      files,
    });
  }

  close() {
    closeEditor(this.#editor);
    [this.#editor, this.#lastOpened] = [undefined, 0];
    this.#resizing.disconnect();
    this.#closing.abort();
    for (const picture of Object.values(this.#pictures)) picture?.close();
  }

  #wake() {
    clearTimeout(this.#timer);
    this.#wantsAnotherTurn = true;
    if (!this.#isTakingTurns) void this.#takeTurns();
  }

  async #takeTurns() {
    this.#isTakingTurns = true;
    runningBoards++;
    // Inputs that are sent together go in one turn.
    await Promise.resolve();
    // Input is carried out even out of sight, since a script may have sent it.
    const isWatched = () => this.#isInSight && !document.hidden;
    while (this.#editor && (this.#inputs.length > 0 || (this.#wantsAnotherTurn && isWatched()))) {
      this.#wantsAnotherTurn = false;
      const editor = this.#editor;
      try {
        await this.#takeTurn(editor);
      } catch (error) {
        if (editor === this.#editor) this.#listener.onLost(error as Error);
        if (editor === this.#editor) break;
      }
    }
    runningBoards--;
    this.#isTakingTurns = false;
  }

  async #takeTurn(editor: OpenEditor) {
    const sliceMs = Math.max(MIN_SLICE_MS, ROUND_MS / runningBoards);
    const { value, bitmap } = await this.ask<Turn>({ turn: { sliceMs, draws: !this.#undrawn } });
    if (editor !== this.#editor) return bitmap?.close();
    const { status, notices, sleepMs } = value;
    if (status && status.goal === null && this.#inputs.length === 0 && this.isArriving) {
      this.send(...editor.onArrival.splice(0));
    }
    if (status?.scene.held && status.scene.held.number !== this.#heldNumber) {
      this.#heldNumber = status.scene.held.number;
      this.#keep("held", (await this.ask("heldPicture")).bitmap);
    }
    if (bitmap) this.#keep("cells", bitmap);
    if (status) {
      if (!this.#undrawn) requestAnimationFrame(() => this.#draw());
      this.#undrawn = status;
    }
    for (const notice of notices) this.#listener.onNotice(notice);
    if (sleepMs === 0) this.#wantsAnotherTurn = true;
    else if (sleepMs !== null) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#wake(), sleepMs);
    }
  }

  #keep(which: keyof Pictures, bitmap: ImageBitmap | undefined) {
    this.#pictures[which]?.close();
    this.#pictures[which] = bitmap;
  }

  #draw() {
    const status = this.#undrawn;
    if (!status || !this.#editor) return;
    [this.status, this.#undrawn] = [status, undefined];
    draw(this.canvas, status, this.#pictures, this.#pixelsPerPoint);
    this.#listener.onStatus(status);
    // The editor may have been waiting to draw.
    this.#wake();
  }
}

function closeEditor(editor: OpenEditor | undefined) {
  if (editor) shared.call({ build: editor.build, request: { close: editor.id } }).catch(() => {});
}
