// Themes, colourings and the other switches of the view.

import type { Look, Status } from "../../board/types.js";
import type { App } from "../app.js";
import { all, byId } from "../page.js";
import type { Section } from "./section.js";

export function connectLook(app: App): Section {
  const controls = all<HTMLInputElement>("#look [name]");
  for (const control of controls) {
    control.onchange = () =>
      app.changeLook({
        [control.name]: control.type === "checkbox" ? control.checked : control.value,
      });
  }
  const follow = byId<HTMLInputElement>("follow");
  follow.onchange = () => app.command("Follow");

  // A status may be older than the user's last click, so only what has changed in it is shown.
  let last: Status | undefined;
  app.onStatus((status) => {
    for (const control of controls) {
      const name = control.name as keyof Look;
      const value = status.look[name];
      if (value === last?.look[name]) continue;
      if (typeof value === "boolean") control.checked = value;
      else if (control.type === "radio") control.checked = control.value === value;
      else control.value = value;
    }
    if (status.follows !== last?.follows) follow.checked = status.follows;
    last = status;
  });
  return {};
}
