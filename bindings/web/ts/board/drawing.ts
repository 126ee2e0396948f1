// Draws a board's canvas: the cells, and then the selection and whatever else lies over them.
//
// With WebGPU the picture of the cells is the whole canvas, grid lines included. Otherwise it has a
// pixel for each cell or block of cells, and is enlarged here.

import type { Label, Outline, Rgb, Scene, Status } from "./types.js";

type Context = CanvasRenderingContext2D;

export interface Pictures {
  cells?: ImageBitmap;
  /** The pattern that is being placed or dragged. Its dead cells are transparent. */
  held?: ImageBitmap;
}

export function cssColour([red, green, blue]: Rgb, opacity = 1): string {
  return `rgb(${red} ${green} ${blue} / ${opacity})`;
}

function box([[left, top], [right, bottom]]: Outline): [number, number, number, number] {
  return [left, top, right - left, bottom - top];
}

export function draw(canvas: HTMLCanvasElement, status: Status, pictures: Pictures, scale: number) {
  const { scene } = status;
  const [width, height] = scene.size;
  if (canvas.width !== width || canvas.height !== height) {
    [canvas.width, canvas.height] = [width, height];
  }
  const context = canvas.getContext("2d", { alpha: false });
  if (!context) return;
  if (status.isDrawnByGpu && pictures.cells) context.drawImage(pictures.cells, 0, 0);
  else drawGrid(context, scene, pictures.cells);
  for (const label of scene.labels) drawLabel(context, label, scene);
  drawMarks(context, status, pictures.held, scale);
}

function drawEnlarged(context: Context, picture: ImageBitmap, outline: Outline) {
  const [left, top, width, height] = box(outline);
  // Near its own size, a picture that is not blended has uneven cells, and shimmers as it moves.
  const ratio = width / picture.width;
  context.imageSmoothingEnabled = ratio < 3 && Math.abs(ratio - Math.round(ratio)) > 1e-3;
  context.drawImage(picture, left, top, width, height);
}

function drawGrid(context: Context, scene: Scene, cells: ImageBitmap | undefined) {
  context.fillStyle = cssColour(scene.colours.outside);
  context.fillRect(0, 0, ...scene.size);
  context.save();
  context.beginPath();
  context.rect(...box(scene.grid));
  context.clip();
  context.fillStyle = cssColour(scene.colours.dead);
  context.fillRect(0, 0, ...scene.size);
  if (cells && scene.map) drawEnlarged(context, cells, scene.map);
  drawLines(context, scene);
  context.restore();
}

function drawLines(context: Context, { lines, size, cellPixels, colours }: Scene) {
  if (!lines) return;
  for (const isBold of [false, true]) {
    context.fillStyle = cssColour(isBold ? colours.boldLines : colours.lines, lines.strength);
    for (const axis of [0, 1] as const) {
      for (let index = 0; lines.origin[axis] + index * cellPixels < size[axis]; index++) {
        if ((lines.boldEvery > 0 && index % lines.boldEvery === 0) !== isBold) continue;
        const at = Math.round(lines.origin[axis] + index * cellPixels);
        if (axis === 0) context.fillRect(at, 0, 1, size[1]);
        else context.fillRect(0, at, size[0], 1);
      }
    }
  }
}

function drawLabel(context: Context, label: Label, scene: Scene) {
  const { text, pixels, colour, opacity } = label;
  const [x, y] = label.at;
  context.font = `500 ${pixels}px system-ui, sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineJoin = "round";
  context.lineWidth = pixels / 5;
  context.strokeStyle = cssColour(scene.colours.dead, 0.85 * opacity);
  context.fillStyle = cssColour(colour, opacity);
  const lines = text.split("\n");
  lines.forEach((line, index) => {
    const middle = y + 1.25 * pixels * (index - (lines.length - 1) / 2);
    context.strokeText(line, x, middle);
    context.fillText(line, x, middle);
  });
}

function drawMarks(context: Context, status: Status, held: ImageBitmap | undefined, scale: number) {
  const { scene, tool } = status;
  const { live, dead } = scene.colours;
  const frame = (outline: Outline, fill: string) => {
    context.fillStyle = fill;
    context.fillRect(...box(outline));
    context.strokeRect(...box(outline));
  };
  context.lineWidth = Math.round(1.5 * scale);
  context.strokeStyle = cssColour(live, 0.9);
  if (scene.selection) frame(scene.selection, cssColour(live, 0.12));
  if (scene.held) {
    context.setLineDash([5 * scale, 4 * scale]);
    frame(scene.held.outline, cssColour(dead, 0.55));
    context.setLineDash([]);
    if (held) drawEnlarged(context, held, scene.held.outline);
  } else if (scene.pointer && tool !== "Move" && scene.cellPixels >= 3 * scale) {
    frame(scene.pointer.outline, cssColour(live, 0.15));
  }
  if (scene.line) {
    context.lineWidth = Math.max(scale, scene.cellPixels * 0.6);
    context.strokeStyle = cssColour(live, 0.6);
    context.beginPath();
    context.moveTo(...scene.line[0]);
    context.lineTo(...scene.line[1]);
    context.stroke();
  }
}
