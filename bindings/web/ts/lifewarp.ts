// The module that users import. In a page it also defines `<life-warp>`.

import { installViewer } from "./viewer/index.js";

export { type ErrorKind, LifewarpError } from "./core/errors.js";
export {
  type Colouring,
  type Engine,
  type Identity,
  type Options,
  type PictureOptions,
  type Region,
  Simulation,
  type Theme,
} from "./simulation.js";
export type { LifeWarpElement } from "./viewer/element.js";

if (typeof document === "object") installViewer();
