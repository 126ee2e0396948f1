// `<life-warp>`: a pattern in any page, on a `Board` of its own with a small bar of controls.

import { Board } from "../board/board.js";
import { cssColour } from "../board/drawing.js";
import { Gestures } from "../board/gestures.js";
import type { Command, Input, Status } from "../board/types.js";
import { LifewarpError, messageOf, sentence } from "../core/errors.js";
import type { Build } from "../core/protocol.js";
import { element, type IconName, icon, readable, relabel, setText } from "../elements.js";
import { writeLink } from "../link.js";
import type { Opening } from "../opening.js";
import { fetchPattern, textOf } from "./source.js";
import styleText from "./viewer.css";

/** A viewer opens its pattern when it comes this near to the screen. */
const OPENING_MARGIN = "300px";
/** An RLE has a header, a row's end or a closing mark. Other formats and names seldom do. */
const RLE_MARKS = /^x *=|\$|[bo]!/m;
const KEYS: Record<string, Command> = {
  Enter: "Toggle",
  " ": "Step",
  Backspace: "StepBack",
  Home: "Reset",
  "+": "Faster",
  "=": "Faster",
  "-": "Slower",
  "]": "ZoomIn",
  "[": "ZoomOut",
  f: "Fit",
  ArrowLeft: { Pan: [-1, 0] },
  ArrowRight: { Pan: [1, 0] },
  ArrowUp: { Pan: [0, -1] },
  ArrowDown: { Pan: [0, 1] },
};

/** Where there is no page, the class is never used, but the module must still load. */
const Base: typeof HTMLElement = globalThis.HTMLElement ?? Object;

let sheet: CSSStyleSheet | undefined;

/** A sheet that is made in code is allowed by any content security policy, unlike a `<style>`. */
function styleSheet(): CSSStyleSheet {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(styleText);
  }
  return sheet;
}

/** It fires `load` when a pattern has been drawn for the first time, or else `error`. */
export class LifeWarpElement extends Base {
  static readonly observedAttributes = [
    "src",
    "rule",
    "theme",
    "synchrony",
    "noise",
    "seed",
    "speed",
    "generation",
    "width",
    "height",
  ];

  readonly #canvas = element("canvas", { tabindex: "0", role: "img", "aria-label": "A pattern" });
  readonly #bar = element("div", { class: "bar", part: "controls" });
  #play: HTMLButtonElement | undefined;
  readonly #counts = element("span", { class: "counts" });
  readonly #message = element("p", { role: "status" });
  readonly #warning = element("p", { role: "status" });
  readonly #caption = element("div", { class: "caption" });
  #board: Board | undefined;
  #connection: AbortController | undefined;
  #opening: Opening | undefined;
  /** Counts the times that a pattern has been asked for, so that a slow one cannot replace a later. */
  #loads = 0;
  #isWanted = false;
  #hasBeenDrawn = false;
  #hasRecovered = false;
  /** Input that a script sent before the pattern had opened. */
  #early: Input[] = [];

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styleSheet()];
    root.append(
      element(
        "div",
        { class: "frame" },
        this.#canvas,
        this.#caption,
        this.#warning,
        this.#message,
        this.#bar,
      ),
    );
    this.#canvas.onkeydown = (event) => {
      const command = KEYS[event.key];
      if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#send({ command });
    };
  }

  /** This waits until the viewer is near the screen, since a page may have very many. */
  #addButtons() {
    this.#play = this.#button("play", "Play", "Toggle");
    const openInApp = this.#button("open", "Open in lifewarp");
    openInApp.onclick = () => this.#openInApp();
    this.#bar.replaceChildren(
      this.#play,
      this.#button("step", "Step", "Step"),
      this.#button("reset", "Back to the start", "Reset"),
      this.#counts,
      this.#button("minus", "Zoom out", "ZoomOut"),
      this.#button("plus", "Zoom in", "ZoomIn"),
      this.#button("fit", "Fit the pattern", "Fit"),
      openInApp,
    );
  }

  #button(name: IconName, label: string, command?: Command): HTMLButtonElement {
    const attributes = { type: "button", class: name, "aria-label": label, title: label };
    const button = element("button", attributes, icon(name));
    if (command) button.onclick = () => this.#send({ command });
    return button;
  }

  /** The generation on the screen, or `undefined` before the pattern has opened. */
  get generation(): bigint | undefined {
    const digits = this.#board?.status?.generation;
    return digits ? BigInt(digits) : undefined;
  }

  get population(): bigint | undefined {
    const digits = this.#board?.status?.population;
    return digits ? BigInt(digits) : undefined;
  }

  play(): void {
    this.#send({ play: true });
  }

  pause(): void {
    this.#send({ play: false });
  }

  goTo(generation: number | bigint): void {
    this.#send({ goTo: `${generation}` });
  }

  #send(input: Input) {
    if (this.#opening) this.#board?.send(input);
    else this.#early.push(input);
  }

  /** @internal */
  connectedCallback() {
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const board = new Board(this.#canvas, {
      onStatus: (status) => this.#show(status),
      onNotice: (notice) => {
        if ("message" in notice && notice.message.isError) this.#say(notice.message.text);
        if ("answered" in notice && notice.answered.problem) this.#say(notice.answered.problem);
      },
      onLost: (error) => void this.#recover(error),
    });
    [this.#board, board.isInSight] = [board, false];
    // The wheel scrolls the page, until the reader has clicked on this viewer.
    new Gestures(board, ({ ctrlKey }) => ctrlKey || this.#canvas.matches(":focus"), signal);

    const sight = new IntersectionObserver((entries) => {
      board.isInSight = entries.at(-1)?.isIntersecting ?? false;
    });
    const nearness = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        nearness.disconnect();
        this.#addButtons();
        this.#isWanted = true;
        void this.#load();
      },
      { rootMargin: OPENING_MARGIN },
    );
    const text = new MutationObserver(() => this.#load());
    sight.observe(this);
    nearness.observe(this);
    text.observe(this, { childList: true, characterData: true, subtree: true });
    signal.onabort = () => {
      for (const observer of [sight, nearness, text]) observer.disconnect();
      board.close();
    };
  }

  /** @internal */
  disconnectedCallback() {
    this.#connection?.abort();
    [this.#board, this.#opening, this.#isWanted] = [undefined, undefined, false];
    this.#loads++;
  }

  /** @internal */
  attributeChangedCallback(name: string, _old: string | null, value: string | null) {
    if (name === "width" || name === "height") this.#setSide(name, value ? Number(value) : null);
    else void this.#load();
  }

  #setSide(side: "width" | "height", points: number | null) {
    if (points && points > 0) this.style.setProperty(`--lifewarp-${side}`, `${points}px`);
    else this.style.removeProperty(`--lifewarp-${side}`);
  }

  async #load() {
    if (!this.#isWanted) return;
    const load = ++this.#loads;
    const attribute = (name: string) => this.getAttribute(name) ?? undefined;
    const number = (name: string) => {
      const text = attribute(name);
      if (text === undefined) return undefined;
      if (text.trim() && Number.isFinite(Number(text))) return Number(text);
      throw new LifewarpError("input", `the ${name} is a number from 0 to 1, and not "${text}"`);
    };
    try {
      const src = attribute("src");
      const pattern = src ? await fetchPattern(src) : { text: textOf(this) };
      if (load !== this.#loads) return;
      const mayMove = !matchMedia("(prefers-reduced-motion: reduce)").matches;
      this.#say("");
      this.#hasRecovered = false;
      await this.#open({
        pattern,
        rule: attribute("rule"),
        synchrony: number("synchrony"),
        noise: number("noise"),
        seed: attribute("seed"),
        theme: attribute("theme"),
        speed: attribute("speed"),
        generation: attribute("generation"),
        plays: mayMove ? this.hasAttribute("autoplay") || undefined : false,
      });
    } catch (error) {
      if (load !== this.#loads) return;
      this.#say(messageOf(error));
      this.dispatchEvent(new ErrorEvent("error", { error, message: messageOf(error) }));
    }
  }

  async #open(opening: Opening) {
    const { pattern } = opening;
    const gpu = this.hasAttribute("gpu") ? "hardware" : undefined;
    const inputs: Input[] = [{ command: { Use: "Move" } }];
    const [board, load] = [this.#board, this.#loads];
    const openWith = async (build: Build) =>
      load === this.#loads && board?.open(opening, { build, gpu, inputs, look: { graph: false } });
    // The small build refuses whatever it has no code for.
    const maySuitSmall = !gpu && "text" in pattern && RLE_MARKS.test(pattern.text);
    const opened = maySuitSmall
      ? openWith("small").catch(() => openWith("full"))
      : openWith("full");
    if (!(await opened)) return;
    [this.#opening, this.#hasBeenDrawn] = [opening, false];
    this.#board?.send(...this.#early.splice(0));
  }

  /** Every viewer is lost with the engine, whichever of them caused that. Each comes back paused. */
  async #recover(error: Error) {
    this.#say(error.message);
    if (!this.#opening || this.#hasRecovered) return;
    this.#hasRecovered = true;
    const paused = { ...this.#opening, generation: undefined, plays: false };
    await this.#open(paused).catch((again) => this.#say(messageOf(again)));
  }

  #say(text: string) {
    this.#message.textContent = text && sentence(text);
  }

  #show({ isMoving, generation, population, name, scene, script }: Status) {
    if (this.#play) relabel(this.#play, isMoving ? "pause" : "play", isMoving ? "Pause" : "Play");
    setText(this.#counts, `Gen ${readable(generation)} · Pop ${readable(population ?? "0")}`);
    setText(this.#warning, script.warning ? sentence(script.warning) : "");
    setText(this.#caption, script.caption ?? "");
    if (this.#hasBeenDrawn || population === null) return;
    this.#hasBeenDrawn = true;
    this.#canvas.setAttribute("aria-label", `${name}, a pattern in the Game of Life`);
    const frame = this.#canvas.parentElement?.style;
    frame?.setProperty("--ground", cssColour(scene.colours.themeDead));
    frame?.setProperty("--ink", cssColour(scene.colours.themeLive));
    const [width, height] = script.size;
    if (width) this.#setSide("width", width);
    if (height) this.#setSide("height", height);
    this.dispatchEvent(new Event("load"));
  }

  /** The address at which the app shows this pattern, as it is now. */
  async link(): Promise<string> {
    if (!this.#opening) throw new LifewarpError("failed", "the pattern has not opened yet");
    const fragment = await writeLink({ ...this.#opening, ...this.#board?.presentation });
    const app = new URL(
      this.getAttribute("app") ?? new URL("./index.html", import.meta.url),
      document.baseURI,
    );
    if (!/^(https?|file):$/.test(app.protocol))
      throw new LifewarpError("input", "the app's address is not valid");
    app.hash = fragment;
    return app.href;
  }

  async #openInApp() {
    try {
      open(await this.link(), "_blank", "noopener");
    } catch (error) {
      this.#say(messageOf(error));
    }
  }
}
