// Teaches the rules, with nine cells to try them on and examples to watch.

import type { Input } from "../../board/types.js";
import { element } from "../../elements.js";
import { Simulation } from "../../simulation.js";
import type { App } from "../app.js";
import { all, byId } from "../page.js";
import type { Section } from "./section.js";

const PLACES = [
  ...["Top left", "Top", "Top right"],
  ...["Left", "Middle", "Right"],
  ...["Bottom left", "Bottom", "Bottom right"],
];
const MIDDLE = 4;

/** Asks the engine whether the middle of nine cells is alive in the next generation. */
async function livesNext(cells: boolean[]): Promise<boolean> {
  const symbols = cells.map(
    (isAlive, index) => (isAlive ? "o" : "b") + (index % 3 === 2 ? "$" : ""),
  );
  const life = await Simulation.open(`x = 3, y = 3\n${symbols.join("")}!`);
  await life.step(1);
  const [state] = await life.cells({ x: 1, y: 1, width: 1, height: 1 });
  life.close();
  return state === 1;
}

export function connectLearn(app: App): Section {
  const cells = PLACES.map((_, index) => [1, 5, 6].includes(index));
  const buttons = PLACES.map((place) => element("button", { "aria-label": place }));
  byId("lesson-now").append(...buttons);

  async function explain() {
    const now = [...cells];
    for (const [index, button] of buttons.entries())
      button.setAttribute("aria-pressed", `${now[index]}`);
    const lives = await livesNext(now);
    const count = now.filter((isAlive, index) => isAlive && index !== MIDDLE).length;
    const neighbours = `${count} live neighbour${count === 1 ? "" : "s"}`;
    byId("lesson-next").classList.toggle("is-alive", lives);
    byId("lesson-text").textContent = now[MIDDLE]
      ? `The middle cell is alive and has ${neighbours}, so it ${lives ? "survives" : "dies"}.`
      : `The middle cell is dead and has ${neighbours}, so it ${lives ? "is born" : "stays dead"}.`;
  }
  for (const [index, button] of buttons.entries()) {
    button.onclick = () => {
      cells[index] = !cells[index];
      void explain();
    };
  }

  for (const button of all("[data-example]")) {
    const { example: text = "", speed } = button.dataset;
    // These two would soon leave the view.
    const inputs: Input[] = ["glider", "r-pentomino"].includes(text) ? [{ command: "Follow" }] : [];
    button.onclick = () => app.open({ pattern: { text }, speed, plays: true }, { inputs });
  }
  return { onShow: explain };
}
