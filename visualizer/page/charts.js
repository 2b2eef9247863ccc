// How is one array drawn? As bars or as a heatmap. Each returns where its cells lie, for marks and clicks.

import { indicesOf } from "./film.js";
import { COUNT_RAMP, VALUE_RAMP, box, colours, drawAccess, drawUnwritten, freshPen, label, outline, ramp, shadeOf } from "./paint.js";

/**
 * @typedef {object} Chart
 * @property {HTMLCanvasElement} canvas
 * @property {number} width
 * @property {number} height The most that it should take.
 * @property {number[]} origin The indices of the first element.
 * @property {ArrayLike<number>} values
 * @property {(index: number) => boolean} [isUnwritten]
 * @property {{low: number, high: number}} range
 * @property {Uint8Array} marks `WAS_READ` and `WAS_WRITTEN`, for each element.
 * @property {number} chosen The selected element, if it is in this array.
 * @property {(value: number) => string} format
 * @typedef {(x: number, y: number) => number} Locator Gives the element at a point, or -1.
 */

export const [WAS_READ, WAS_WRITTEN] = [1, 2];
const CHARACTER_WIDTH = 6.8;
const MOST_TITLED_PLANES = 16;

/** @param {number} mark */
const accessColour = (mark) => (mark >= WAS_WRITTEN ? colours.write : colours.read);

/** The distance between labelled indices: a power of two. @param {number} pitch */
const labelStride = (pitch, digits = 3) => 2 ** Math.max(0, Math.ceil(Math.log2(Math.max(34, (digits + 1.5) * CHARACTER_WIDTH) / pitch)));

/** @param {Chart} chart @returns {Locator} */
export function drawBars({ canvas, width, height, origin, values, isUnwritten, range, marks, chosen, format }) {
  const pen = freshPen(canvas, width, height);
  const pitch = Math.min(width / values.length, 64);
  const gap = pitch >= 4 ? Math.max(1, pitch * 0.14) : 0;
  // The scale is the whole film's, unless what is yet to come, such as a sum, would flatten the bars.
  const tallest = Array.from(values).reduce((most, value) => (value > most ? value : most), 0);
  const [low, high] = [Math.min(0, range.low), Math.max(0, Math.min(range.high, 1.5 * tallest || Infinity))];
  const [top, bottom] = [18, height - 30];
  /** @param {number} value */
  const level = (value) => bottom - ((Math.max(low, Math.min(high, value || 0)) - low) / (high - low || 1)) * (bottom - top);
  /** Whole pixels keep thin bars from shimmering. @param {number} x */
  const snap = (x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
  const shades = ramp(colours["bar-low"], colours["bar-high"]);
  const showsValues = pitch >= 14 && Array.from(values).every((value, index) => isUnwritten?.(index) || format(value).length * CHARACTER_WIDTH < pitch + 1);
  const radius = Math.max(2, Math.min(4.5, pitch / 2.4));
  const stride = labelStride(pitch, String(origin[0] + values.length).length);

  box(pen, colours.rule, 0, level(0), pitch * values.length, 1);
  for (let index = 0; index < values.length; index++) {
    const [x, middle] = [snap(index * pitch + gap / 2), (index + 0.5) * pitch];
    const thickness = Math.max(snap((index + 1) * pitch - gap / 2) - x, 1 / devicePixelRatio);
    const [y, length] = [Math.min(level(values[index]), level(0)), Math.max(1, Math.abs(level(values[index]) - level(0)))];
    const mark = marks[index];
    const isBlank = isUnwritten?.(index);
    if (isBlank) drawUnwritten(pen, x, top, thickness, bottom - top);
    else box(pen, shadeOf(shades, (values[index] - low) / (high - low)), x, y, thickness, length);
    // Only the tip takes the colour of an access: whole bars would strobe while playing.
    const tip = Math.min(length, mark >= WAS_WRITTEN ? 16 : 5);
    if (mark) box(pen, accessColour(mark), x, values[index] < 0 ? y + length - tip : y, thickness, tip);
    if (showsValues) label(pen, isBlank ? "?" : format(values[index]), middle, (isBlank ? top : y) - 8, mark ? colours.ink : colours.muted);
    if (mark && pitch >= 3) drawAccess(pen, mark >= WAS_WRITTEN, middle, bottom + 8, radius);
    else if (mark) box(pen, accessColour(mark), x, bottom + 3, thickness, mark >= WAS_WRITTEN ? 11 : 3);
    const name = String(index + origin[0]);
    if (index % stride === 0) label(pen, name, Math.max(middle, (name.length * CHARACTER_WIDTH) / 2), height - 6);
  }
  if (!showsValues && tallest > 0) label(pen, `tallest ${format(tallest)}`, 0, 7, colours.muted, "left");
  if (chosen >= 0) outline(pen, colours.ink, chosen * pitch, 1, pitch, bottom + 14, 1.5);
  return (x) => (x < pitch * values.length ? Math.floor(x / pitch) : -1);
}

/** Draws a border around each region of cells that were read, or written.
 * @param {CanvasRenderingContext2D} pen @param {Uint8Array} marks @param {Layout} layout */
function frameMarks(pen, marks, { columns, rows, corner, across, down }) {
  for (const kind of [WAS_READ, WAS_WRITTEN]) {
    pen.beginPath();
    marks.forEach((mark, index) => {
      if (!(mark & kind)) return;
      const [x, y] = corner(index).map((place) => place - 0.5);
      if (index % columns === 0 || !(marks[index - 1] & kind)) pen.rect(x, y, 0.01, down);
      if ((index + 1) % columns === 0 || !(marks[index + 1] & kind)) pen.rect(x + across, y, 0.01, down);
      const row = Math.floor(index / columns) % rows;
      if (row === 0 || !(marks[index - columns] & kind)) pen.rect(x, y, across, 0.01);
      if (row === rows - 1 || !(marks[index + columns] & kind)) pen.rect(x, y + down, across, 0.01);
    });
    for (const { colour, thickness } of [{ colour: colours.panel, thickness: 4 }, { colour: accessColour(kind), thickness: 2 }]) {
      pen.strokeStyle = colour;
      pen.lineWidth = thickness;
      pen.stroke();
    }
  }
}

/** @typedef {ReturnType<typeof layOut>} Layout */

/** A matrix keeps its rows, and a vector is folded. The planes of further dimensions stand apart, as many abreast as gives the largest cells.
 * @param {Chart} chart @param {number[]} shape */
function layOut({ width, height, origin, values: { length } }, shape) {
  const isVector = shape.length === 1;
  const folded = 2 ** Math.ceil(Math.log2(Math.sqrt((length * width) / height)));
  const columns = Math.max(1, isVector ? Math.min(length, Math.max(folded, 32)) : shape[shape.length - 1]);
  const rows = isVector ? Math.ceil(length / columns) : shape[shape.length - 2];
  const planes = Math.ceil(length / columns / rows);
  /** @param {number} row */
  const rowName = (row) => String(isVector ? origin[0] + row * columns : origin[shape.length - 2] + row);
  const left = 8 + CHARACTER_WIDTH * rowName(rows - 1).length;
  const hasTitles = shape.length > 2 && planes <= MOST_TITLED_PLANES;
  const [top, gapAcross, gapDown] = hasTitles ? [30, 14, 20] : [16, 4, 4];

  const choices = Array.from({ length: Math.min(planes, 64) }, (_, fewer) => {
    const [abreast, stacked] = [fewer + 1, Math.ceil(planes / (fewer + 1))];
    const room = Math.min((width - left - 3 - (abreast - 1) * gapAcross) / (abreast * columns), 48);
    const down = Math.min((height - top - 20 - (stacked - 1) * gapDown) / (stacked * rows), Math.max(room, 4), 34);
    return { abreast, stacked, room, down };
  });
  const best = choices.reduce((best, next) => (Math.min(next.room, next.down) > Math.min(best.room, best.down) ? next : best));
  const down = Math.max(best.down, 0.05);
  const across = isVector ? best.room : Math.min(best.room, Math.max(down * 1.5, 4));
  const [planeAcross, planeDown] = [columns * across + gapAcross, rows * down + gapDown];
  /** @param {number} index */
  const corner = (index) => {
    const [plane, row] = [Math.floor(index / columns / rows), Math.floor(index / columns) % rows];
    return [left + (plane % best.abreast) * planeAcross + (index % columns) * across, top + Math.floor(plane / best.abreast) * planeDown + row * down];
  };
  /** @type {Locator} */
  const locate = (x, y) => {
    const [column, row] = [Math.floor(((x - left) % planeAcross) / across), Math.floor(((y - top) % planeDown) / down)];
    const [side, level] = [Math.floor((x - left) / planeAcross), Math.floor((y - top) / planeDown)];
    const index = ((level * best.abreast + side) * rows + row) * columns + column;
    return x >= left && y >= top && side < best.abreast && column < columns && row < rows && index < length ? index : -1;
  };
  const bottom = top + best.stacked * planeDown - gapDown;
  return { columns, rows, planes, abreast: best.abreast, across, down, left, bottom, hasTitles, rowName, corner, locate };
}

/** Columns are numbered above the top planes, and rows beside the leftmost.
 * @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {number[]} shape @param {number[]} origin */
function labelPlanes(pen, { columns, rows, planes, abreast, across, down, hasTitles, rowName, corner }, shape, origin) {
  const firstColumn = shape.length > 1 ? origin[shape.length - 1] : 0;
  for (let plane = 0, titledTo = 0; plane < (hasTitles ? planes : 1); plane++) {
    const [x, y] = corner(plane * rows * columns);
    const [isTop, isLeftmost] = [plane < abreast, plane % abreast === 0];
    if (hasTitles && (isLeftmost || x > titledTo)) {
      const title = `[${[...indicesOf(plane, shape.slice(0, -2), origin), ":", ":"]}]`;
      label(pen, title, x, y - (isTop ? 22 : 8), colours.ink, "left");
      titledTo = x + title.length * CHARACTER_WIDTH;
    }
    for (let column = 0; isTop && column < columns; column += labelStride(across)) label(pen, String(column + firstColumn), x + (column + 0.5) * across, y - 8);
    for (let row = 0; isLeftmost && row < rows; row += labelStride(down * 2)) label(pen, rowName(row), x - 5, y + (row + 0.5) * down, colours.muted, "right");
  }
}

/** Counts of zero stay blank. @param {Chart} chart @param {number[]} shape @param {boolean} areCounts @returns {Locator} */
export function drawHeatmap(chart, shape, areCounts) {
  const { canvas, width, origin, values, isUnwritten, range, marks, chosen, format } = chart;
  const layout = layOut(chart, shape);
  const { across: pitch, down, left, bottom, corner } = layout;
  const size = Math.min(pitch, down);
  const gap = size >= 6 ? 1 : 0;
  const [cellWidth, cellHeight] = [pitch, down].map((length) => (gap ? length - gap : Math.ceil(length)));
  const pen = freshPen(canvas, width, Math.ceil(bottom + 20));
  const shades = areCounts ? COUNT_RAMP : VALUE_RAMP;

  const showsValues = down >= 14 && Array.from(values).every((value, index) => isUnwritten?.(index) || format(value).length * CHARACTER_WIDTH < pitch - 2);
  for (let index = 0; index < values.length; index++) {
    const [x, y] = corner(index);
    if (isUnwritten?.(index)) {
      drawUnwritten(pen, x, y, cellWidth, cellHeight);
      continue;
    }
    const fraction = (values[index] - range.low) / (range.high - range.low);
    const blank = Number.isNaN(values[index]) || (areCounts && values[index] === 0);
    box(pen, blank ? colours.wash : shadeOf(shades, fraction), x, y, cellWidth, cellHeight);
    if (showsValues) label(pen, format(values[index]), x + pitch / 2, y + down / 2, blank ? colours.muted : fraction > 0.6 ? "#10151c" : "#ffffff");
  }
  frameMarks(pen, marks, layout);
  marks.forEach((mark, index) => {
    if (!mark || size < 5) return;
    const [x, y] = corner(index);
    const radius = Math.max(1.5, Math.min(4, size / (showsValues ? 7 : 4)));
    const [middleX, middleY] = showsValues ? [x + pitch - radius - 2, y + radius + 1] : [x + (pitch - gap) / 2, y + (down - gap) / 2];
    // A disc of the panel's colour sets the sign off from any shade.
    pen.beginPath();
    pen.arc(middleX, middleY, radius * 1.5, 0, 2 * Math.PI);
    pen.fillStyle = colours.panel;
    pen.fill();
    drawAccess(pen, mark >= WAS_WRITTEN, middleX, middleY, radius);
  });
  if (chosen >= 0) {
    const [x, y] = corner(chosen);
    outline(pen, colours.panel, x - 1, y - 1, pitch + 1, down + 1, 5);
    outline(pen, colours.ink, x - 1, y - 1, pitch + 1, down + 1);
  }

  labelPlanes(pen, layout, shape, origin);
  if (range.low < range.high) {
    const [y, start] = [bottom + 11, left + format(range.low).length * CHARACTER_WIDTH + 5];
    label(pen, format(range.low), left, y, colours.muted, "left");
    shades.forEach((shade, at) => box(pen, shade, Math.round(start) + at, y - 4, 1, 7));
    label(pen, format(range.high), start + shades.length + 5, y, colours.muted, "left");
  }
  return layout.locate;
}
