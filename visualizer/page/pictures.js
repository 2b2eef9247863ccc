// How is a whole array drawn? A vector as bars, and anything else as a picture with a pixel for each cell.

import { element } from "./dom.js";
import { productOf } from "./overview.js";
import { box, colours, drawUnwritten, freshPen, label } from "./paint.js";

/** @import { Locator } from "./charts.js" */
/** @import { RunArray } from "./overview.js" */
/** @import { Pen } from "./paint.js" */
/**
 * @typedef {object} Painting What is to be seen of an array. All its functions take one of the array's own cells.
 * @property {HTMLCanvasElement} canvas
 * @property {number} width The most that it may take, as is the next.
 * @property {number} height
 * @property {(cell: number) => number[] | undefined} colour Red, green, blue and opacity, from 0 to 255; nothing if it is unwritten.
 * @property {(cell: number) => number} value
 * @property {(value: number) => string} format
 * @property {(cell: number) => boolean} isMarked
 * @typedef {{across: number, down: number, aspect: number, cellAt: Int32Array}} Mosaic
 *   The cell of each pixel, or -1 in a gap. `aspect` is the width that a pixel of height 1 stands for.
 */

const LARGEST_CELL = 56;
const DIGIT_WIDTH = 6.8;
/** An array of shape (rows, columns, 3) is an image with three colour planes. */
const MOST_CHANNELS = 4;

/** @param {number[]} channels */
export const cssColour = ([red, green, blue, opacity]) => `rgb(${red} ${green} ${blue} / ${opacity / 255})`;

/** A vector is folded, and the planes of a deeper array lie side by side. @param {RunArray} array @returns {Mosaic} */
export function makeMosaic({ shape, steps, length }) {
  const channels = shape.length > 2 && shape[shape.length - 1] <= MOST_CHANNELS ? shape[shape.length - 1] : 1;
  const axes = channels > 1 ? shape.length - 1 : shape.length;
  const columns = axes > 1 ? shape[axes - 1] : Math.min(length, Math.max(32, 2 ** Math.ceil(Math.log2(2 * Math.sqrt(length)))));
  const rows = axes > 1 ? shape[axes - 2] : Math.ceil(length / columns);
  const planes = channels * productOf(shape.slice(0, Math.max(0, axes - 2)));
  const gap = Math.ceil(Math.max(rows, columns) / 24);
  const inRow = Math.ceil(planes / Math.max(1, Math.round(Math.sqrt((planes * columns) / (4 * rows)))));
  const [across, down] = [inRow * (columns + gap) - gap, Math.ceil(planes / inRow) * (rows + gap) - gap];
  const cellAt = new Int32Array(across * down).fill(-1);
  for (let cell = 0; cell < length; cell++) {
    const flat = Math.floor(cell / channels);
    const plane = Math.floor(flat / columns / rows) * channels + (cell % channels);
    const [x, y] = [(plane % inRow) * (columns + gap) + (flat % columns), Math.floor(plane / inRow) * (rows + gap) + (Math.floor(flat / columns) % rows)];
    cellAt[y * across + x] = cell;
  }
  return { across, down, aspect: axes > 1 ? steps[axes - 1] / steps[axes - 2] : 1, cellAt };
}

/** The size of a cell. A matrix keeps its proportions, unless that would leave a sliver.
 * @param {Mosaic} mosaic @param {number} width @param {number} height */
export function cellSize({ across, down, aspect }, width, height) {
  const size = Math.min(width / across / aspect, height / down, LARGEST_CELL / Math.max(1, aspect));
  const atLeast = (/** @type {number} */ room, /** @type {number} */ count) => Math.min(LARGEST_CELL, Math.min(room, 96) / count);
  return [Math.max(size * aspect, atLeast(width, across)), Math.max(size, atLeast(height, down))];
}

/** @param {Painting} painting @param {Mosaic} mosaic @returns {Locator} */
export function drawMosaic({ canvas, width, height, colour, value, format, isMarked }, mosaic) {
  const { across, down, cellAt } = mosaic;
  const [wide, high] = cellSize(mosaic, width, height);
  canvas.style.width = `${Math.ceil(across * wide)}px`;
  const pen = freshPen(canvas, Math.ceil(across * wide), Math.ceil(down * high));
  const [image, stencil] = [new ImageData(across, down), new ImageData(across, down)];
  let isAllWritten = true;
  cellAt.forEach((cell, pixel) => {
    const channels = cell < 0 ? [] : colour(cell);
    if (channels) image.data.set(channels, 4 * pixel);
    else [stencil.data[4 * pixel + 3], isAllWritten] = [255, false];
  });
  const small = Object.assign(element("canvas", ""), { width: across, height: down });
  /** @param {ImageData} pixels */
  const enlarge = (pixels) => {
    small.getContext("2d")?.putImageData(pixels, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(small, 0, 0, across * wide, down * high);
  };
  if (!isAllWritten) {
    enlarge(stencil);
    pen.globalCompositeOperation = "source-in";
    drawUnwritten(pen, 0, 0, across * wide, down * high);
    pen.globalCompositeOperation = "source-over";
  }
  enlarge(image);

  if (high >= 16 && cellAt.every((cell) => cell < 0 || format(value(cell)).length * DIGIT_WIDTH < wide - 2)) {
    cellAt.forEach((cell, pixel) => {
      const [red, green, blue, opacity] = image.data.subarray(4 * pixel, 4 * pixel + 4);
      const ink = opacity < 255 ? colours.ink : 2 * red + 5 * green + blue > 1150 ? "#10151c" : "#ffffff";
      if (opacity > 0) label(pen, format(value(cell)), ((pixel % across) + 0.5) * wide, (Math.floor(pixel / across) + 0.5) * high, ink);
    });
  }
  surround(pen, Uint8Array.from(cellAt, (cell) => Number(cell >= 0 && isMarked(cell))), across, wide, high);
  return (x, y) => (x >= 0 && x < across * wide ? (cellAt[Math.floor(y / high) * across + Math.floor(x / wide)] ?? -1) : -1);
}

/** Draws a line around each region of marked pixels.
 * @param {Pen} pen @param {Uint8Array} marks @param {number} across @param {number} wide @param {number} high */
function surround(pen, marks, across, wide, high) {
  pen.beginPath();
  marks.forEach((mark, pixel) => {
    if (!mark) return;
    const [column, x, y] = [pixel % across, (pixel % across) * wide, Math.floor(pixel / across) * high];
    if (column === 0 || !marks[pixel - 1]) pen.rect(x, y, 0.01, high);
    if (column === across - 1 || !marks[pixel + 1]) pen.rect(x + wide, y, 0.01, high);
    if (!marks[pixel - across]) pen.rect(x, y, wide, 0.01);
    if (!marks[pixel + across]) pen.rect(x, y + high, wide, 0.01);
  });
  [pen.strokeStyle, pen.lineWidth] = [colours.write, Math.min(wide, high) < 4 ? 1.5 : 2.5];
  pen.stroke();
}

/** @param {Painting} painting @param {RunArray} array @returns {Locator} */
export function drawVector({ canvas, width, height, colour, value, format, isMarked }, { length, range, steps, shape }) {
  const pitch = Math.min(width / length, LARGEST_CELL);
  canvas.style.width = `${Math.ceil(pitch * length)}px`;
  const pen = freshPen(canvas, Math.ceil(pitch * length), height);
  const gap = pitch >= 4 ? Math.max(1, pitch * 0.14) : 0;
  const [low, high] = [Math.min(0, range[0]), Math.max(0, range[1])];
  const showsValues = pitch >= 14 && Array.from({ length }, (_, cell) => format(value(cell))).every((text) => text.length * DIGIT_WIDTH < pitch + 1);
  const [top, bottom] = [showsValues ? 16 : 2, height - 22];
  const level = (/** @type {number} */ number) => bottom - ((Math.max(low, Math.min(high, number || 0)) - low) / (high - low || 1)) * (bottom - top);
  const snap = (/** @type {number} */ x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2((String(length * steps[0]).length * DIGIT_WIDTH + 24) / pitch)));

  for (let cell = 0; cell < length; cell++) {
    const x = snap(cell * pitch + gap / 2);
    const [thickness, channels] = [Math.max(snap((cell + 1) * pitch - gap / 2) - x, 1 / devicePixelRatio), colour(cell)];
    const y = Math.min(level(value(cell)), level(0));
    if (channels) box(pen, cssColour(channels), x, y - 1, thickness, Math.abs(level(value(cell)) - level(0)) + 2);
    else drawUnwritten(pen, x, top, thickness, bottom - top);
    if (channels && showsValues) label(pen, format(value(cell)), (cell + 0.5) * pitch, y - 8, colours.ink);
    if (isMarked(cell)) box(pen, colours.write, snap(cell * pitch), bottom + 3, Math.ceil(pitch), 4);
    if (cell % stride === 0 && shape.length === 1 && (gap || length - cell >= stride / 2)) {
      label(pen, String(cell * steps[0]), pitch >= 14 ? (cell + 0.5) * pitch : x, height - 6, colours.muted, pitch >= 14 ? "center" : "left");
    }
  }
  return (x) => (x >= 0 && x < pitch * length ? Math.floor(x / pitch) : -1);
}
