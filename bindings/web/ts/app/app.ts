// `App` owns the open pattern: it opens it, keeps it safe in storage, and recovers it after a failure.
//
// The other files of this folder are the controls. Each is given the `App`, sends input to its board,
// and listens for its status.

import { Board } from "../board/board.js";
import type { Command, Input, Look, Notice, Status } from "../board/types.js";
import { shared } from "../core/connection.js";
import { LifewarpError, messageOf, sentence } from "../core/errors.js";
import type { Opening } from "../opening.js";
import { byId, dismissMessage, showError, showMessage } from "./page.js";
import { chosenLook, keepWork, tabNote, type Work } from "./storage.js";

const USUAL_LOOK: Look = {
  theme: "dark",
  colouring: "auto",
  trails: false,
  glow: false,
  lines: true,
  graph: false,
};
/** After a failure this soon after the last recovery, the app does not try to recover again. */
const MIN_MS_BETWEEN_RECOVERIES = 3000;

export const EMPTY_PATTERN = { text: "x = 0, y = 0\n!" };

/** Which cells to save: those that the last edit left, the present ones, or the selected ones. */
export type Snapshot = "origin" | "now" | "selection";

export function fragmentOfAddress(): string {
  return location.hash.slice(0, 2000);
}

function newKey(): string {
  return `${Date.now()} ${Math.random()}`;
}

export class App {
  readonly board: Board;
  look: Look = { ...USUAL_LOOK, ...chosenLook.get() };
  /** The pattern as it was opened. */
  #opened: Opening = { pattern: EMPTY_PATTERN };
  /** The pattern as storage has it, or is about to. Recovery starts from this. */
  #work: Work | undefined;
  /** The edit that `#work` includes. */
  #keptEdit: Status["edit"] = null;
  /** The earliest generation that has been edited since the pattern was opened. */
  #earliestEdit: bigint | undefined;
  /** Whether storage has refused the latest edits, so that they exist only in this page. */
  #hasUnkeptEdits = false;
  #isKeeping = false;
  #recoveredAt = Number.NEGATIVE_INFINITY;
  /** These come from the address, as in `?gpu=off`, and are for tests and for trouble with a driver. */
  readonly #options = new URLSearchParams(location.search);
  readonly #statusListeners: ((status: Status) => void)[] = [];
  readonly #noticeListeners: ((notice: Notice) => void)[] = [];
  readonly #awaitingAnswers: ((problem: string | null) => void)[] = [];

  constructor() {
    this.board = new Board(byId<HTMLCanvasElement>("cells"), {
      onStatus: (status) => this.#receiveStatus(status),
      onNotice: (notice) => this.#receiveNotice(notice),
      onLost: (error) => void this.#recover(error),
    });
    addEventListener("pagehide", () => this.#noteInTab());
    addEventListener("beforeunload", (event) => {
      if (this.#hasUnkeptEdits) event.preventDefault();
    });
    document.addEventListener("visibilitychange", () => {
      this.#noteInTab();
      // Patterns that were opened in other tabs may have pushed this one out of storage.
      const work = this.#work;
      if (!document.hidden && work && !work.isEdited && !this.isDemonstration) {
        keepWork({ ...work, time: Date.now() }).catch(() => {});
      }
    });
  }

  get status(): Status | undefined {
    return this.board.status;
  }

  get isDemonstration(): boolean {
    return "demonstration" in this.#opened.pattern;
  }

  get mayUseGpu(): boolean {
    return this.#options.get("gpu") !== "off";
  }

  onStatus(listener: (status: Status) => void) {
    this.#statusListeners.push(listener);
  }

  onNotice(listener: (notice: Notice) => void) {
    this.#noticeListeners.push(listener);
  }

  command(command: Command) {
    this.board.send({ command });
  }

  /** Sends `goTo`, `setRule` or `fill`, and resolves to why it could not be done, or else to `null`. */
  answer(input: Input): Promise<string | null> {
    this.board.send(input);
    return new Promise((resolve) => this.#awaitingAnswers.push(resolve));
  }

  /** Changes the look, and remembers that for later visits. */
  changeLook(change: Partial<Look>) {
    this.look = { ...this.look, ...change };
    chosenLook.set(this.look);
    this.board.send({ look: change });
  }

  /**
   * Opens a pattern, or shows why it cannot be opened. `inputs` follow the opening at once, and `work`
   * is its record if it comes from storage. It asks first if storage lacks the old pattern's edits.
   */
  async open(opening: Opening, { inputs = [], work, keepsAddress }: OpenDetails = {}) {
    const isRecovery = work !== undefined && work === this.#work;
    const question = "This browser could not keep your drawing. Replace it anyway?";
    if (this.#hasUnkeptEdits && !isRecovery && !confirm(question)) return false;
    byId("loading").hidden = false;
    try {
      dismissMessage();
      if (!(await this.#openOnBoard(opening, inputs))) return false;
    } catch (error) {
      if (error instanceof LifewarpError && error.kind === "lost") await this.#recover(error);
      else showError(error);
      return false;
    } finally {
      byId("loading").hidden = true;
    }
    if (!keepsAddress) clearAddress();
    [this.#opened, this.#keptEdit, this.#earliestEdit] = [opening, null, undefined];
    this.#hasUnkeptEdits &&= isRecovery;
    this.#work = work ?? { key: newKey(), name: "", time: Date.now(), isEdited: false, opening };
    if (!work && !this.isDemonstration) keepWork(this.#work).catch(() => {});
    return true;
  }

  async #openOnBoard(opening: Opening, inputs: Input[]): Promise<boolean> {
    const gpu = this.#options.get("gpu");
    if (!this.mayUseGpu) await shared.call({ build: "full", request: { offerGpu: null } });
    for (const resolve of this.#awaitingAnswers.splice(0)) resolve(null);
    return this.board.open(opening, {
      build: "full",
      gpu: gpu === "any" ? "any" : "hardware",
      engine: this.#options.get("engine") ?? undefined,
      look: this.look,
      inputs: [{ command: { Use: "Move" } }, ...inputs],
    });
  }

  /** A file of the cells, in the format that `name` ends in. */
  async snapshot(of: Snapshot, name: string) {
    const { value, bytes } = await this.board.ask<{ warnings: string[] }>({ save: [of, name] });
    return { file: { name, content: new Blob([bytes]) }, warnings: value.warnings };
  }

  /** How to open the pattern elsewhere, just as it is here. */
  async sharedOpening(): Promise<Opening> {
    const { presentation } = this.board;
    const { pattern, ruleFiles } = this.#opened;
    if (!this.status?.edit && !this.isDemonstration && !("file" in pattern) && !ruleFiles?.length) {
      return { ...this.#opened, ...presentation };
    }
    const { value, bytes } = await this.board.ask<{ isText: boolean }>("saveForLink");
    const origin = value.isText
      ? { text: new TextDecoder().decode(bytes) }
      : { file: { name: "the link", content: new Blob([bytes]) } };
    return { pattern: origin, ...presentation };
  }

  #receiveStatus(status: Status) {
    for (const listener of this.#statusListeners) listener(status);
    void this.#keepEdits();
  }

  #receiveNotice(notice: Notice) {
    if ("message" in notice) {
      const { text, isError } = notice.message;
      const hasKeyboard = matchMedia("(any-pointer: fine)").matches;
      showMessage(hasKeyboard || isError ? text : text.replace(/\. Press \w to .*/, ""), isError);
    }
    if ("answered" in notice) this.#awaitingAnswers.shift()?.(notice.answered.problem);
    for (const listener of this.#noticeListeners) listener(notice);
  }

  /** Stores the pattern if it has been edited since it was last stored. */
  async #keepEdits() {
    const [status, before] = [this.status, this.#work];
    const isKept = status?.edit?.revision === this.#keptEdit?.revision;
    if (!status || !before || isKept || status.isDragging || status.goal || this.#isKeeping) return;
    this.#isKeeping = true;
    // The first edit makes a new record, since another tab may have the old one open. So does an
    // edit that moves on from the earliest edited generation. A record holds only one generation,
    // so reusing it would lose the original drawing.
    const generationOf = (edit: Status["edit"]) => BigInt(edit?.generation ?? 0);
    const [last, now] = [generationOf(this.#keptEdit), generationOf(status.edit)];
    const isNew = !this.#keptEdit || (last === this.#earliestEdit && now > last);
    if (!this.#keptEdit || now < (this.#earliestEdit ?? now)) this.#earliestEdit = now;
    this.#keptEdit = status.edit;
    try {
      const { file } = await this.snapshot("origin", "drawing.lwc");
      if (this.#work !== before) return;
      const opening = { pattern: { file }, ...this.board.presentation, generation: undefined };
      const key = isNew ? newKey() : before.key;
      this.#work = { key, name: status.name, time: Date.now(), isEdited: true, opening };
      await keepWork(this.#work);
      this.#hasUnkeptEdits = false;
      clearAddress();
      this.#noteInTab();
    } catch (error) {
      if (this.#keptEdit === status.edit) this.#hasUnkeptEdits = true;
      showError(
        `this drawing will not survive a reload, so save it as a file: ${messageOf(error)}`,
      );
    } finally {
      this.#isKeeping = false;
      void this.#keepEdits();
    }
  }

  #noteInTab() {
    const work = this.isDemonstration && !this.#work?.isEdited ? undefined : this.#work;
    if (!this.status) return;
    const { presentation } = this.board;
    tabNote.set(work ? { key: work.key, fragment: fragmentOfAddress(), presentation } : null);
  }

  /** Opens the pattern again, after the engine has stopped or the GPU has been lost. */
  async #recover(error: Error) {
    const isOfTheGpu = error instanceof LifewarpError && error.kind === "gpu";
    const isAgain = performance.now() - this.#recoveredAt < MIN_MS_BETWEEN_RECOVERIES;
    this.#recoveredAt = performance.now();
    if (isOfTheGpu || this.status?.isDrawnByGpu) {
      this.#options.set("gpu", "off");
      this.#options.delete("engine");
    }
    const [work, why] = [this.#work, sentence(error.message)];
    if (!work || (isAgain && !isOfTheGpu)) return showError(`${why} Reload the page to go on`);
    // If the engine ran out of memory on the way to a goal, it would do so again.
    const generation = isOfTheGpu ? this.status?.generation : undefined;
    const opening = { ...work.opening, ...this.board.presentation, generation };
    const hasOpened = await this.open(
      { ...opening, plays: isOfTheGpu && opening.plays },
      { work, keepsAddress: true },
    );
    const outcome = isOfTheGpu
      ? "The pattern is safe, and goes on without the GPU"
      : "The pattern is safe, and is back at its start or its last edit";
    if (hasOpened) showError(`${why} ${outcome}`);
  }
}

interface OpenDetails {
  inputs?: Input[];
  work?: Work;
  /** Whether the address still describes the pattern, as it does if that came from a link. */
  keepsAddress?: boolean;
}

function clearAddress() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}
