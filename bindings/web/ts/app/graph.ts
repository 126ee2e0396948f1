// The graph of the population. Dragging in it goes to a generation.

import { cssColour } from "../board/drawing.js";
import type { Status } from "../board/types.js";
import { readable, setText } from "../elements.js";
import type { App } from "./app.js";
import { byId, setAttribute } from "./page.js";

const MARGIN = { side: 16, top: 26, bottom: 8 };

export function connectGraph(app: App) {
  const canvas = byId<HTMLCanvasElement>("graph-canvas");
  app.onStatus((status) => {
    byId("graph").hidden = !status.look.graph;
    setAttribute(byId("graph-toggle"), "aria-expanded", status.look.graph);
    if (status.look.graph) draw(canvas, status);
  });

  const scrub = ({ offsetX }: PointerEvent, beginsDrag: boolean) => {
    const [first, last] = generationsOf(app.status?.samples ?? []);
    const share = (offsetX - MARGIN.side) / (canvas.clientWidth - 2 * MARGIN.side);
    const generation = BigInt(Math.round(first + Math.min(1, Math.max(0, share)) * (last - first)));
    app.board.send({ scrub: { generation: `${generation}`, beginsDrag } });
  };
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    scrub(event, true);
  };
  canvas.onpointermove = (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) scrub(event, false);
  };
}

function generationsOf(samples: Status["samples"]): [first: number, last: number] {
  return [samples[0]?.[0] ?? 0, samples.at(-1)?.[0] ?? 0];
}

function draw(canvas: HTMLCanvasElement, { samples, generation, scene }: Status) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  if (!context || samples.length < 2) return setText(byId("graph-range"), "");
  const [first, last] = generationsOf(samples);
  const populations = samples.map(([, population]) => population);
  const [least, most] = [Math.min(...populations), Math.max(...populations)];
  const [from, to, start, end] = [least, most, first, last].map((it) => readable(`${BigInt(it)}`));
  setText(byId("graph-range"), `${from} to ${to}, in generations ${start} to ${end}`);

  const floor = height - MARGIN.bottom;
  const xOf = (at: number) =>
    MARGIN.side + ((at - first) / (last - first)) * (width - 2 * MARGIN.side);
  const yOf = (population: number) =>
    floor - (most > least ? (population - least) / (most - least) : 0.5) * (floor - MARGIN.top);
  const colour = scene.colours.themeLive;
  context.scale(devicePixelRatio, devicePixelRatio);
  for (const [at, population] of samples) context.lineTo(xOf(at), yOf(population));
  context.strokeStyle = cssColour(colour);
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  context.stroke();
  context.lineTo(xOf(last), height);
  context.lineTo(xOf(first), height);
  context.fillStyle = cssColour(colour, 0.1);
  context.fill();
  context.fillStyle = cssColour(colour, 0.6);
  context.fillRect(xOf(Number(generation)) - 0.5, MARGIN.top - 4, 1, height);
}
