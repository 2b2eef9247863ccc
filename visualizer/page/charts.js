// How is one array drawn? As bars or as a heatmap. Each returns where its cells lie, for marks and clicks.

import { indicesOf } from "./film.js";
import { COUNT_RAMP, VALUE_RAMP, box, colours, drawAccess, freshPen, label, outline, ramp, shadeOf } from "./paint.js";

/**
 * @typedef {object} Chart
 * @property {HTMLCanvasElement} canvas
 * @property {number} width
 * @property {number} height The most that it should take.
 * @property {number[]} origin The indices of the first element.
 * @property {ArrayLike<number>} values
 * @property {{low: number, high: number}} range
 * @property {Uint8Array} marks `WAS_READ` and `WAS_WRITTEN`, for each element.
 * @property {number} chosen The selected element, if it is in this array.
 * @property {(value: number) => string} format
 * @typedef {(x: number, y: number) => number} Locator Gives the element at a point, or -1.
 */

export const [WAS_READ, WAS_WRITTEN] = [1, 2];
const CHARACTER_WIDTH = 6.8;

/** @param {number} mark */
const accessColour = (mark) => (mark >= WAS_WRITTEN ? colours.write : colours.read);

/** The distance between labelled indices: a power of two. @param {number} pitch */
const labelStride = (pitch) => 2 ** Math.max(0, Math.ceil(Math.log2(34 / pitch)));

/** @param {Chart} chart @returns {Locator} */
export function drawBars({ canvas, width, height, origin, values, range, marks, chosen, format }) {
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
  const showsValues = pitch >= 14 && Array.from(values).every((value) => format(value).length * CHARACTER_WIDTH < pitch + 1);
  const radius = Math.max(2, Math.min(4.5, pitch / 2.4));

  box(pen, colours.rule, 0, level(0), pitch * values.length, 1);
  for (let index = 0; index < values.length; index++) {
    const [x, middle] = [snap(index * pitch + gap / 2), (index + 0.5) * pitch];
    const thickness = Math.max(snap((index + 1) * pitch - gap / 2) - x, 1 / devicePixelRatio);
    const [y, length] = [Math.min(level(values[index]), level(0)), Math.max(1, Math.abs(level(values[index]) - level(0)))];
    const mark = marks[index];
    box(pen, shadeOf(shades, (values[index] - low) / (high - low)), x, y, thickness, length);
    // Only the tip takes the colour of an access: whole bars would strobe while playing.
    const tip = Math.min(length, mark >= WAS_WRITTEN ? 16 : 5);
    if (mark) box(pen, accessColour(mark), x, values[index] < 0 ? y + length - tip : y, thickness, tip);
    if (showsValues) label(pen, format(values[index]), middle, y - 8, mark ? colours.ink : colours.muted);
    if (mark && pitch >= 3) drawAccess(pen, mark >= WAS_WRITTEN, middle, bottom + 8, radius);
    else if (mark) box(pen, accessColour(mark), x, bottom + 3, thickness, mark >= WAS_WRITTEN ? 11 : 3);
    if (index % labelStride(pitch) === 0) label(pen, String(index + origin[0]), index ? middle : x + gap, height - 6, colours.muted, index ? "center" : "left");
  }
  if (!showsValues && tallest > 0) label(pen, `tallest ${format(tallest)}`, 0, 7, colours.muted, "left");
  if (chosen >= 0) outline(pen, colours.ink, chosen * pitch, 1, pitch, bottom + 14, 1.5);
  return (x) => (x < pitch * values.length ? Math.floor(x / pitch) : -1);
}

/** Draws a border around each region of cells that were read, or written.
 * @param {CanvasRenderingContext2D} pen @param {Uint8Array} marks @param {number} columns
 * @param {(index: number) => number[]} corner @param {number} across @param {number} down */
function frameMarks(pen, marks, columns, corner, across, down) {
  for (const kind of [WAS_READ, WAS_WRITTEN]) {
    pen.beginPath();
    marks.forEach((mark, index) => {
      if (!(mark & kind)) return;
      const [x, y] = corner(index).map((place) => place - 0.5);
      if (index % columns === 0 || !(marks[index - 1] & kind)) pen.rect(x, y, 0.01, down);
      if ((index + 1) % columns === 0 || !(marks[index + 1] & kind)) pen.rect(x + across, y, 0.01, down);
      if (!(marks[index - columns] & kind)) pen.rect(x, y, across, 0.01);
      if (!(marks[index + columns] & kind)) pen.rect(x, y + down, across, 0.01);
    });
    for (const { colour, thickness } of [{ colour: colours.panel, thickness: 4 }, { colour: accessColour(kind), thickness: 2 }]) {
      pen.strokeStyle = colour;
      pen.lineWidth = thickness;
      pen.stroke();
    }
  }
}

/** A matrix keeps its rows, further dimensions are stacked, and a vector is folded. Counts of zero stay blank.
 * @param {Chart} chart @param {number[]} shape @param {boolean} areCounts @returns {Locator} */
export function drawHeatmap({ canvas, width, height, origin, values, range, marks, chosen, format }, shape, areCounts) {
  const folded = 2 ** Math.ceil(Math.log2(Math.sqrt((values.length * width) / height)));
  const columns = Math.max(1, shape.length > 1 ? shape[shape.length - 1] : Math.min(values.length, Math.max(folded, 32)));
  const rows = Math.ceil(values.length / columns);
  const firstColumn = shape.length > 1 ? origin[shape.length - 1] : 0;
  /** @param {number} row */
  const rowName = (row) => (shape.length > 1 ? indicesOf(row, shape.slice(0, -1), origin).join(",") : String(origin[0] + row * columns));
  const [left, top] = [8 + CHARACTER_WIDTH * rowName(rows - 1).length, 16];
  const across = Math.min((width - left - 3) / columns, 48);
  const down = Math.min((height - top - 20) / rows, Math.max(across, 4), 34);
  const pitch = shape.length > 1 ? Math.min(across, Math.max(down * 1.5, 4)) : across;
  const gap = Math.min(pitch, down) >= 6 ? 1 : 0;
  const pen = freshPen(canvas, width, Math.ceil(top + rows * down + 20));
  const shades = areCounts ? COUNT_RAMP : VALUE_RAMP;
  const size = Math.min(pitch, down);
  /** @param {number} index */
  const corner = (index) => [left + (index % columns) * pitch, top + Math.floor(index / columns) * down];

  const showsValues = down >= 14 && Array.from(values).every((value) => format(value).length * CHARACTER_WIDTH < pitch - 2);
  for (let index = 0; index < values.length; index++) {
    const [x, y] = corner(index);
    const fraction = (values[index] - range.low) / (range.high - range.low);
    const blank = Number.isNaN(values[index]) || (areCounts && values[index] === 0);
    box(pen, blank ? colours.wash : shadeOf(shades, fraction), x, y, gap ? pitch - gap : Math.ceil(pitch), gap ? down - gap : Math.ceil(down));
    if (showsValues) label(pen, format(values[index]), x + pitch / 2, y + down / 2, blank ? colours.muted : fraction > 0.6 ? "#10151c" : "#ffffff");
  }
  frameMarks(pen, marks, columns, corner, pitch, down);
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

  for (let column = 0; column < columns; column += labelStride(pitch)) label(pen, String(column + firstColumn), left + (column + 0.5) * pitch, 8);
  for (let row = 0; row < rows; row += labelStride(down * 2)) {
    label(pen, rowName(row), left - 5, top + (row + 0.5) * down, colours.muted, "right");
  }
  if (range.low < range.high) {
    const [y, start] = [top + rows * down + 11, left + format(range.low).length * CHARACTER_WIDTH + 5];
    label(pen, format(range.low), left, y, colours.muted, "left");
    shades.forEach((shade, at) => box(pen, shade, Math.round(start) + at, y - 4, 1, 7));
    label(pen, format(range.high), start + shades.length + 5, y, colours.muted, "left");
  }
  return (x, y) => {
    const [column, row] = [Math.floor((x - left) / pitch), Math.floor((y - top) / down)];
    return column >= 0 && column < columns && row >= 0 && row * columns + column < values.length ? row * columns + column : -1;
  };
}
