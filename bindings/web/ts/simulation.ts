// `Simulation`: runs a pattern from JavaScript, with or without a page.

import { type Connection, defaultMaxMemory, newId, shared } from "./core/connection.js";
import { LifewarpError } from "./core/errors.js";
import type { NamedFile, Source, StartRequest } from "./core/protocol.js";

export type Engine = "cpu" | "hashlife" | "gpu" | "reference";
export type Theme = "dark" | "light" | "ember" | "ice" | "neon" | "dusk";
export type Colouring = "auto" | "state" | "activity" | "age";

/** What is set here overrides what the pattern's file says. */
export interface Options {
  /** A rule such as `B36/S23`, perhaps with a grid as in `B3/S23:T100,80`, or a rule file's text. */
  rule?: string;
  /** The width and height of a finite grid. */
  size?: readonly [number, number];
  /** The default is a torus where there is a size, and the infinite plane otherwise. */
  topology?: "infinite" | "torus" | "bounded" | "klein" | "cross-surface" | "sphere";
  /** Where the pattern's top-left corner goes. */
  at?: readonly [number, number];
  /** How a rule with B0 runs on a finite grid. */
  b0?: "literal" | "relative";
  /** The probability that a cell follows the rule in a generation. The default is 1. */
  synchrony?: number;
  /** The probability that a cell flips after that. It needs a finite grid. The default is 0. */
  noise?: number;
  /** Seeds a soup, the synchrony and the noise, just as `lifewarp run --seed` does. */
  seed?: number | bigint;
  /** The default is the fastest for the job. All of them give the same cells. */
  engine?: Engine | "auto";
  /** The most bytes that the cells may take. The default is about 1 GiB. */
  maxMemory?: number;
}

/** x runs right and y runs down. */
export interface Region {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface PictureOptions {
  /** Pixels a cell, or a fraction such as 1/16. The default makes a picture of a handy size. */
  scale?: number;
  /** The default is all of a finite grid, or the live cells and a margin. */
  region?: Region;
  theme?: Theme;
  colouring?: Colouring;
  trails?: boolean;
  glow?: boolean;
  /** Whether to draw grid lines. By default they are drawn from 8 pixels a cell. */
  lines?: boolean;
  /** For an SVG: whether the generation is written below the cells. A PNG or a GIF refuses it. */
  label?: boolean;
  /** For a GIF: the number of frames. The default is 100. */
  frames?: number;
  /** For a GIF: the generations from one frame to the next. */
  every?: number;
  /** For a GIF: frames a second. */
  fps?: number;
}

/** The keys are those of `lifewarp identify --json`, and the same facts in words. */
export interface Identity {
  kind: "still-life" | "oscillator" | "spaceship" | "growth" | "settles" | "extinct" | "unknown";
  period: number | null;
  dx: number | null;
  dy: number | null;
  speed: string | null;
  apgcode: string | null;
  name: string | null;
  lifespan: number | null;
  /** How many it leaves of each apgcode. */
  objects: Record<string, number> | null;
  /** The common names of those that have one. */
  names: Record<string, string>;
  rule: string;
  /** One sentence, with no full stop. */
  headline: string;
  facts: [label: string, text: string][];
  [key: string]: unknown;
}

interface State {
  generation: string;
  population: string;
  rule: string;
  engine: Engine;
  warnings: string[];
}

/** Frees the cells of a simulation that was dropped without `close`. */
const abandoned = new FinalizationRegistry<() => void>((close) => close());

function closer(connection: Connection, id: number): () => void {
  return () => void connection.call({ build: "full", request: { close: id } }).catch(() => {});
}

function wholeNumber(number: number | bigint, what: string): bigint {
  const isWhole = typeof number === "bigint" || Number.isSafeInteger(number);
  if (!isWhole || number < 0) {
    const advice = "give a whole number from 0, and a BigInt from 2^53";
    throw new LifewarpError("input", `${String(number)} is no ${what}: ${advice}`);
  }
  return BigInt(number);
}

/**
 * A pattern under a rule. Its methods are carried out in the order in which they were called.
 *
 * ```js
 * const life = await Simulation.open("acorn");
 * await life.step(5206);
 * life.population; // 633n
 * ```
 */
export class Simulation {
  /** What was assumed, left out or changed, in reading, running and saving the pattern. */
  readonly warnings: string[] = [];
  readonly #connection: Connection;
  readonly #id: number;
  #state: State;
  #lastJob: Promise<unknown> = Promise.resolve();

  private constructor(connection: Connection, id: number, state: State) {
    this.#connection = connection;
    this.#id = id;
    this.#state = state;
    this.warnings.push(...state.warnings);
    abandoned.register(this, closer(connection, id), this);
  }

  /** Opens the name of a pattern in the library, or the text or bytes of a file in any format. */
  static async open(
    pattern: string | ArrayBuffer | ArrayBufferView | Blob,
    options: Options = {},
  ): Promise<Simulation> {
    if (typeof pattern === "string") return Simulation.#start({ text: pattern }, options);
    if (
      !(ArrayBuffer.isView(pattern) || pattern instanceof ArrayBuffer || pattern instanceof Blob)
    ) {
      throw new LifewarpError("input", "a pattern is a name, or the text or bytes of a file");
    }
    const file = { name: "the pattern", content: new Blob([pattern as BlobPart]) };
    return Simulation.#start({ file: file.name }, options, [file]);
  }

  /** Each cell is alive with the probability `density`. The default grid is a torus of 1024×1024. */
  static async soup(density: number, options: Options = {}): Promise<Simulation> {
    return Simulation.#start({ soup: density }, options);
  }

  static #start(source: Source, options: Options, files?: NamedFile[]): Promise<Simulation> {
    const seed = options.seed === undefined ? undefined : `${wholeNumber(options.seed, "seed")}`;
    return Simulation.startOn(shared, { ...options, source, seed }, files);
  }

  /** @internal */
  static async startOn(connection: Connection, start: StartRequest, files?: NamedFile[]) {
    const id = newId();
    const maxMemory = start.maxMemory ?? defaultMaxMemory();
    const request = { newSimulation: [id, { ...start, maxMemory }] };
    const { value } = await connection.call<State>({ build: "full", request, files });
    return new Simulation(connection, id, value);
  }

  get generation(): bigint {
    return BigInt(this.#state.generation);
  }

  /** The number of cells that are not in state 0. */
  get population(): bigint {
    return BigInt(this.#state.population);
  }

  get rule(): string {
    return this.#state.rule;
  }

  /** The engine that is running now. Unless one was asked for, it may change during a step. */
  get engine(): Engine {
    return this.#state.engine;
  }

  #call<Value>(request: unknown) {
    return this.#connection.call<Value>({
      build: "full",
      request: { simulation: [this.#id, request] },
    });
  }

  #inTurn<Value>(job: () => Promise<Value>): Promise<Value> {
    const result = this.#lastJob.then(job);
    this.#lastJob = result.catch(() => {});
    return result;
  }

  #update(state: State) {
    this.#state = state;
    this.warnings.push(...state.warnings);
  }

  /**
   * Advances by any number of generations. If `signal` aborts it, or the memory runs out, the
   * simulation stays at the last whole generation that it reached.
   */
  step(generations: number | bigint = 1, options: { signal?: AbortSignal } = {}): Promise<void> {
    return this.#inTurn(async () => {
      const advance = `${this.generation + wholeNumber(generations, "number of generations")}`;
      try {
        let state: State | null = null;
        while (!state) {
          options.signal?.throwIfAborted();
          state = (await this.#call<State | null>({ advance })).value;
        }
        this.#update(state);
      } catch (error) {
        const reached = await this.#call<State>("state").catch(() => undefined);
        if (reached) this.#update(reached.value);
        throw error;
      }
    });
  }

  /** A hash of the cells and their positions. It is the one that `lifewarp run` reports. */
  digest(): Promise<string> {
    return this.#inTurn(async () => (await this.#call<string>("digest")).value);
  }

  /** The box around the cells that are not dead, or `null` if there are none. */
  bbox(): Promise<{ x: bigint; y: bigint; width: bigint; height: bigint } | null> {
    return this.#inTurn(async () => {
      const { value } = await this.#call<[string, string, string, string] | null>("bbox");
      if (!value) return null;
      const [x, y, width, height] = value;
      return { x: BigInt(x), y: BigInt(y), width: BigInt(width), height: BigInt(height) };
    });
  }

  /** The state of each cell in a region, row after row. */
  cells(region: Region): Promise<Uint8Array> {
    return this.#inTurn(async () => (await this.#call({ cells: region })).bytes);
  }

  setCell(x: number, y: number, state = 1): Promise<void> {
    return this.#inTurn(async () => {
      this.#update((await this.#call<State>({ setCell: [[x, y], state] })).value);
    });
  }

  /** Runs a copy until it is clear what the pattern is. */
  identify(): Promise<Identity> {
    return this.#inTurn(async () => (await this.#call<Identity>("identify")).value);
  }

  /**
   * The bytes of a file in the format that `name` ends in: `.rle`, `.cells`, `.lif` or `.mc` (each also
   * with `.gz`), `.npy`, `.csv`, `.pbm`, `.lwc`, `.png`, `.svg` or `.gif`. Making a GIF advances the
   * simulation to its last frame.
   */
  toFile(name: string, options: PictureOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.#inTurn(async () => {
      const picture = { ...options, scale: options.scale?.toString() };
      const { value, bytes } = await this.#call<State>({ save: [name, picture] });
      this.#update(value);
      return bytes;
    });
  }

  async toRle(): Promise<string> {
    return new TextDecoder().decode(await this.toFile("pattern.rle"));
  }

  async toMacrocell(): Promise<string> {
    return new TextDecoder().decode(await this.toFile("pattern.mc"));
  }

  /** Frees the cells now, rather than when the garbage collector gets to them. */
  close(): void {
    abandoned.unregister(this);
    void this.#inTurn(async () => closer(this.#connection, this.#id)());
  }
}
