// Changes the rule and the grid. The engine explains each rule as it is typed.

import type { RuleForm, RulePreview } from "../../board/types.js";
import { shared } from "../../core/connection.js";
import { sentence } from "../../core/errors.js";
import { element } from "../../elements.js";
import type { App } from "../app.js";
import { byId } from "../page.js";
import type { Panels, Section } from "./section.js";

const FAVOURITES = [
  "Life",
  "HighLife",
  "Day & Night",
  "Seeds",
  "Maze",
  "Brian's Brain",
  "Star Wars",
];
/** Splits a rule such as `B3/S23/4` into its birth counts, its survival counts and any suffix. */
const COUNTS = /^B(\d*)\/S(\d*)(.*)$/;

export function connectRule(app: App, panels: Panels): Section {
  const text = byId<HTMLInputElement>("rule-text");
  const topology = byId<HTMLSelectElement>("rule-topology");
  const size = byId<HTMLInputElement>("rule-size");
  const crops = byId<HTMLInputElement>("rule-crops");
  let counts: string[] = [];

  function form(): RuleForm {
    return { rule: text.value, topology: topology.value, size: size.value, crops: crops.checked };
  }

  function preview() {
    size.disabled = topology.value === "infinite";
    byId("rule-problem").textContent = "";
    app.board.send({ previewRule: form() });
  }

  function choose(rule: string) {
    text.value = rule;
    preview();
  }

  const switches = ["rule-birth", "rule-survival"].map((id, half) =>
    [..."012345678"].map((digit) => {
      const button = element("button", { type: "button" }, digit);
      button.onclick = () => {
        const old = counts[half] ?? "";
        counts[half] = old.includes(digit)
          ? old.replace(digit, "")
          : [...old, digit].sort().join("");
        choose(`B${counts[0]}/S${counts[1]}${counts[2]}`);
      };
      return byId(id).appendChild(button);
    }),
  );

  function showPreview({ rule, explanation, torus, counts: typed }: RulePreview) {
    if (rule !== text.value) return;
    counts = COUNTS.exec(typed ?? "")?.slice(1) ?? [];
    byId("rule-counts").hidden = counts.length === 0;
    for (const [half, buttons] of switches.entries()) {
      for (const button of buttons) {
        button.setAttribute(
          "aria-pressed",
          `${counts[half]?.includes(button.textContent) ?? false}`,
        );
      }
    }
    const note = torus ? ` This rule needs a finite grid, so it will get a torus of ${torus}.` : "";
    byId("rule-explanation").textContent = explanation + note;
  }

  for (const name of FAVOURITES) {
    const button = element("button", { type: "button", class: "chip" }, name);
    button.onclick = () => choose(name);
    byId("rule-favourites").append(button);
  }
  for (const field of [text, topology, size]) field.oninput = preview;
  app.onNotice((notice) => "rulePreview" in notice && showPreview(notice.rulePreview));
  byId("rule-form").onsubmit = async (event) => {
    event.preventDefault();
    const problem = await app.answer({ setRule: form() });
    byId("rule-problem").textContent = problem && sentence(problem);
    if (!problem) panels.close();
  };

  return {
    async onShow() {
      if (!app.status) return;
      const { rule, grid } = app.status;
      [topology.value, crops.checked] = [grid.topology, false];
      size.value = grid.size ?? (grid.topology === "infinite" ? "512x512" : "");
      choose(rule);
      const names = byId("rule-names");
      if (names.children.length > 0) return;
      const { value } = await shared.call<[string, string][]>({
        build: "full",
        request: "ruleNames",
      });
      names.replaceChildren(
        ...value.map(([name, about]) => element("option", { value: name }, about)),
      );
    },
  };
}
