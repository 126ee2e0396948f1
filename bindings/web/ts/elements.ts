// Makes elements and icons. Nothing here or elsewhere parses HTML, so untrusted text can never
// become markup.

type Tags = HTMLElementTagNameMap;

export function element<Tag extends keyof Tags>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): Tags[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Outlines on a grid of 24×24. */
const ICONS = {
  play: "M8 5.5v13l11-6.5z",
  pause: "M7.5 5.5h2v13h-2zM14.5 5.5h2v13h-2z",
  step: "M7 6.5v11l8.5-5.5zM18 6v12",
  back: "M17 6.5v11l-8.5-5.5zM6 6v12",
  reset: "M4.5 12a7.5 7.5 0 1 0 2.4-5.5L4.5 8.8M4.5 4.3v4.5H9",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  open: "M13 5h6v6M19 5l-8 8M17 14v5H5V7h5",
  close: "M6 6l12 12M18 6L6 18",
  move: "M12 3v18M3 12h18M9.5 5.5L12 3l2.5 2.5M9.5 18.5L12 21l2.5-2.5M5.5 9.5L3 12l2.5 2.5M18.5 9.5L21 12l-2.5 2.5",
  draw: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  erase: "M9 19l-5-5L14 4l6.5 6.5L12 19zM8.5 9.5L15 16M9 19h11",
  line: "M5 19L19 5",
  select: "M4 7V4h3M10.5 4h3M17 4h3v3M20 10.5v3M20 17v3h-3M13.5 20h-3M7 20H4v-3M4 13.5v-3",
  undo: "M8.5 5L4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H10",
  redo: "M15.5 5L20 9.5 15.5 14M20 9.5H9.5a5 5 0 0 0 0 10H14",
  library: "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 13.5H20V20h-6.5z",
  learn:
    "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5v13",
  identify: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.3 15.3L20 20",
  look: "M12 3.5s6 6.3 6 11a6 6 0 0 1-12 0c0-4.7 6-11 6-11z",
  share: "M12 15V4M8 7.5L12 3.5l4 4M5 12v8h14v-8",
  menu: "M4 7h16M4 12h16M4 17h16",
  graph: "M4 4v16h16M7.5 15l4-5.5 3 3L19.5 6",
  rotate: "M19.5 12a7.5 7.5 0 1 1-2.4-5.5l2.4 2.3M19.5 4.3v4.5H15",
  flip: "M12 3v18M8.5 7v10H3.5zM15.5 7v10h5z",
};

export type IconName = keyof typeof ICONS;

const FILLED: IconName[] = ["play", "pause", "step", "back"];

export function icon(name: IconName): SVGSVGElement {
  const SVG = "http://www.w3.org/2000/svg";
  const [svg, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  path.setAttribute("fill", FILLED.includes(name) ? "currentColor" : "none");
  svg.append(path);
  return svg;
}

/** Changes a button's icon and label, unless it has them already. */
export function relabel(button: HTMLElement, name: IconName, label: string) {
  if (button.ariaLabel === label) return;
  button.setAttribute("aria-label", label);
  button.title = label;
  button.replaceChildren(icon(name));
}

/** Leaves the element alone if the text is the same, so that a selection in it survives. */
export function setText(target: Element, text: string) {
  if (target.textContent !== text) target.textContent = text;
}

/** A whole number with its thousands marked, or in powers of ten if it is long. */
export function readable(digits: string): string {
  if (digits.length <= 13) return digits.replace(/\B(?=(\d{3})+$)/g, ",");
  const raised = [...`${digits.length - 1}`].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]).join("");
  return `${digits[0]}.${digits.slice(1, 4)}×10${raised}`;
}
