// The sliders for synchrony and noise. Moving one is an edit, so it can be undone, saved and shared.

import { sentence } from "../../core/errors.js";
import { setText } from "../../elements.js";
import type { App } from "../app.js";
import { byId, setAttribute } from "../page.js";
import type { Section } from "./section.js";

/** Turns a slider's position, from 0 to 100, into a probability and back. */
interface Scale {
  valueAt(position: number): number;
  positionOf(value: number): number;
}

const LINEAR: Scale = {
  valueAt: (position) => position / 100,
  positionOf: (value) => value * 100,
};

/**
 * The scale for noise, of which even a little has a large effect. Position 0 is no noise, and the
 * rest runs from about 0.00001 to 1.
 */
const LOGARITHMIC: Scale = {
  valueAt: (position) => (position ? Number((10 ** (position / 20 - 5)).toPrecision(2)) : 0),
  positionOf: (value) => (value ? Math.max(1, (Math.log10(value) + 5) * 20) : 0),
};

function connectSlider(app: App, name: "synchrony" | "noise", scale: Scale) {
  const [slider, box] = [byId<HTMLInputElement>(name), byId<HTMLInputElement>(`${name}-value`)];
  const which = name === "noise" ? "Noise" : "Synchrony";
  let isDragging = false;

  function set(value: number) {
    app.board.send({ setProbability: { which, value, beginsDrag: !isDragging } });
  }
  slider.oninput = () => {
    set(scale.valueAt(slider.valueAsNumber));
    isDragging = true;
  };
  slider.onchange = () => {
    isDragging = false;
  };
  box.onchange = () => box.reportValidity() && set(box.valueAsNumber);

  // A status may be older than what the user is typing, so only a change in it is shown.
  let shown: number | undefined;
  app.onStatus(({ [name]: { value, refusal } }) => {
    slider.disabled = box.disabled = refusal !== null;
    setText(byId(`${name}-refusal`), refusal ? sentence(refusal) : "");
    if (value === shown) return;
    shown = value;
    box.valueAsNumber = value;
    setAttribute(slider, "aria-valuetext", `${value}`);
    if (!isDragging) slider.valueAsNumber = scale.positionOf(value);
  });
}

export function connectChance(app: App): Section {
  connectSlider(app, "synchrony", LINEAR);
  connectSlider(app, "noise", LOGARITHMIC);
  return {};
}
