// What goes to an editor in the engine, and what comes back. `src/web/editors/` has the Rust side.
// Places are in the canvas's own pixels, from its top-left corner.

import type { Drawn } from "../core/protocol.js";
import type { Colouring, Engine, Region, Theme } from "../simulation.js";

export type Pixel = [x: number, y: number];
/** A top-left and a bottom-right corner. */
export type Outline = [Pixel, Pixel];
export type Rgb = [red: number, green: number, blue: number];
export type Tool = "Draw" | "Erase" | "Line" | "Select" | "Move";
export type Button = "Left" | "Right" | "Other";

/** The editor's own commands, of which the window has a few more. */
export type Command =
  | "Undo"
  | "Redo"
  | "Cut"
  | "Copy"
  | "SelectAll"
  | "Cancel"
  | "Clear"
  | "AdoptRule"
  | "AdvanceSelection"
  | "Toggle"
  | "Step"
  | "StepBack"
  | "Reset"
  | "Faster"
  | "Slower"
  | "ZoomIn"
  | "ZoomOut"
  | "Fit"
  | "Follow"
  | { Turn: "Clockwise" | "Anticlockwise" | "LeftRight" | "TopBottom" }
  | { Use: Tool }
  | { Pen: number }
  | { Pan: [across: number, down: number] };

export type Gesture =
  | { Move: { pixel: Pixel; is_over_canvas: boolean } }
  | { Press: { button: Button; has_shift: boolean } }
  | { Release: Button }
  | { Zoom: number }
  | "Leave"
  | "LoseFocus";

export interface Look {
  theme: Theme;
  colouring: Colouring;
  trails: boolean;
  glow: boolean;
  lines: boolean;
  graph: boolean;
}

export interface RuleForm {
  rule: string;
  topology: string;
  size: string;
  crops: boolean;
}

export type Input =
  | { command: Command }
  | { gesture: Gesture }
  | { layout: { size: Pixel; pixelsPerPoint: number } }
  /** Moves the cells with the fingers and zooms about `anchor`, with no easing. */
  | { pinch: { by: Pixel; factor: number; anchor: Pixel } }
  | { lookAt: { x: string; y: string; cellPixels: number } }
  | { look: Partial<Omit<Look, "theme">> & { theme?: string } }
  | { play: boolean }
  | { speed: string }
  | { speedNotch: number }
  | { goTo: string }
  | { scrub: { generation: string; beginsDrag: boolean } }
  /** Makes a pattern follow the pointer, until a click places it. */
  | { place: string }
  | { fill: number }
  /** A drag of a slider is undone as a whole, so only its first input `beginsDrag`. */
  | { setProbability: { which: "Synchrony" | "Noise"; value: number; beginsDrag: boolean } }
  | { previewRule: RuleForm }
  | { setRule: RuleForm }
  | "readCell";

export interface RulePreview {
  /** The text that this is about. The user may have typed more since. */
  rule: string;
  explanation: string;
  /** The rule as `B3/S23`, with any suffix, if only the number of neighbours matters to it. */
  counts: string | null;
  /** The size of the torus that will be used, if the rule cannot run on the infinite plane. */
  torus: string | null;
}

/** Something that happened once, as opposed to a part of the status. */
export type Notice =
  | { message: { text: string; isError: boolean } }
  | { clipboard: string }
  | { rulePreview: RulePreview }
  /** Whether `goTo`, `setRule` or `fill` was carried out, or else why not. */
  | { answered: { problem: string | null } }
  | { cell: { x: string; y: string; state: number } };

export interface Label {
  text: string;
  at: Pixel;
  pixels: number;
  colour: Rgb;
  opacity: number;
}

export interface Probability {
  value: number;
  /** Why it cannot be changed, if the rule or the grid does not allow that. */
  refusal: string | null;
}

/** Where everything is on the canvas. */
export interface Scene {
  size: Pixel;
  cellPixels: number;
  /** The cell in the middle, and the one under the pointer. */
  middle: [string, string];
  pointer: { cell: [string, string]; outline: Outline } | null;
  visible: Region;
  grid: Outline;
  /** Where the last picture goes, unless the GPU drew the whole canvas. */
  map: Outline | null;
  /** `origin` is a crossing of bold lines, above and to the left of the canvas. */
  lines: { origin: Pixel; strength: number; boldEvery: number } | null;
  /** A rule or a script may have colours of its own, but the controls keep to the theme's. */
  colours: Record<
    "dead" | "live" | "outside" | "lines" | "boldLines" | "themeDead" | "themeLive",
    Rgb
  >;
  selection: Outline | null;
  /** The pattern that is being placed or dragged. Its `number` changes when its cells do. */
  held: { number: number; outline: Outline } | null;
  /** The middles of the cells at the ends of a line that is being drawn. */
  line: Outline | null;
  labels: Label[];
}

export interface Status {
  name: string;
  rule: string;
  hasRuleTable: boolean;
  /** Such as "synchrony 0.9, noise 0.001", or `null` if the rule is deterministic. */
  chance: string | null;
  synchrony: Probability;
  noise: Probability;
  grid: { topology: string; size: string | null; description: string };
  /** The colour of each state. */
  states: Rgb[];
  /** `null` until the pattern has been counted. */
  population: string | null;
  generation: string;
  /** The generation that it is on its way to, if any. */
  goal: string | null;
  isMoving: boolean;
  /** Such as "paused" or "30 gen/s". */
  activity: string;
  speed: { notch: number; text: string; rate: number | null };
  engine: Engine;
  isDrawnByGpu: boolean;
  /** `null` if the cells are those of the pattern as it was opened. It changes with each edit. */
  edit: { revision: number; generation: string } | null;
  look: Look;
  tool: Tool;
  pen: number;
  follows: boolean;
  isDragging: boolean;
  isPlacing: boolean;
  /** The rule of the pattern that is being placed, if it is not the grid's. */
  pastedRule: string | null;
  canUndo: boolean;
  canRedo: boolean;
  canGoBack: boolean;
  /** Generations and their populations, if the graph is shown. */
  samples: [number, number][];
  /** What the LifeViewer commands in the pattern's comments ask of the page. */
  script: {
    /** Says that the commands would change the cells. It must stay in sight. */
    warning: string | null;
    caption: string | null;
    /** A viewer's width and height, in CSS pixels. */
    size: [number | null, number | null];
  };
  scene: Scene;
}

export interface Turn extends Drawn {
  /** `null` if nothing has changed. */
  status: Status | null;
  notices: Notice[];
  /** How long until the editor has work to do, or `null` if it is at rest. */
  sleepMs: number | null;
}
