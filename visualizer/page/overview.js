// What did the global arrays hold at a point of the whole run? This reads what ../src/html/overview.rs writes.

import { inflate, indicesOf } from "./film.js";
import { formatValue, valueOfBits } from "./values.js";

/**
 * @typedef {{name: string, type: string, range: number[]} & Record<"start" | "length" | "firstFrame", number>
 *   & Record<"fullShape" | "steps" | "shape", number[]>} RunArray
 *   Its cells are `steps` elements apart. They are numbered through all arrays, from `start`.
 * @typedef {{kernel: string, blocks: number[], threads: number[], parameters: [name: string, array: number][]}
 *   & Record<"number" | "firstFrame" | "lastFrame", number>} RunLaunch
 * @typedef {[launch: number, firstBlock: number, endBlock: number, gridBarriers: number, updates: number]} RunFrame
 * @typedef {object} OverviewData
 * @property {string} title
 * @property {string[]} notices
 * @property {number} launchCount
 * @property {RunArray[]} arrays
 * @property {RunLaunch[]} launches
 * @property {RunFrame[]} frames
 * @property {string} updates
 */

/** In place of the launch that wrote a cell. */
export const [BY_NOBODY, BY_HOST] = [-2, -1];

/** @param {number[]} sizes */
export const productOf = (sizes) => sizes.reduce((product, size) => product * size, 1);

/** As in a program: `3`, or `(1, 0)`, with only the axes that `sizes` uses. @param {number[]} values @param {number[]} sizes */
function tupleOf(values, sizes) {
  const axes = sizes.findLastIndex((size) => size > 1) + 1;
  return axes <= 1 ? String(values[0]) : `(${values.slice(0, axes).join(", ")})`;
}

/** Such as `block (1, 0)`. @param {RunLaunch | undefined} launch @param {number} block */
export function nameBlock(launch, block) {
  if (!launch) return `block ${block}`;
  const [across, down] = launch.blocks;
  return `block ${tupleOf([block % across, Math.floor(block / across) % down, Math.floor(block / across / down)], launch.blocks)}`;
}

/** Such as `step[(4, 4), (8, 8)]`. @param {RunLaunch} launch */
export const nameLaunch = ({ kernel, blocks, threads }) => `${kernel}[${tupleOf(blocks, blocks)}, ${tupleOf(threads, threads)}]`;

/** An update gives one cell a value and an author. A state is the number of each cell's latest update, or -1. */
export class Overview {
  /** @param {OverviewData} data */
  static async unpack(data) {
    return new Overview(data, new Int32Array((await inflate(data.updates)).buffer));
  }

  /** @param {OverviewData} data @param {Int32Array} words */
  constructor(data, words) {
    this.data = data;
    this.last = data.frames.length - 1;
    this.cells = data.arrays.reduce((sum, array) => sum + array.length, 0);
    const count = words.length / 5;
    const column = (/** @type {number} */ index) => words.subarray(index * count, (index + 1) * count);
    this.updates = { cell: column(0), low: column(1), high: column(2), launch: column(3), block: column(4) };
    for (let at = 1; at < count; at++) this.updates.cell[at] += this.updates.cell[at - 1];
    let end = 0;
    /** How many updates there are up to each frame and in it. */
    this.ends = data.frames.map((frame) => (end += frame[4]));
  }

  /** @param {number} frame */
  snapshot(frame) {
    const latest = new Int32Array(this.cells).fill(-1);
    for (let update = 0; update < this.ends[frame]; update++) latest[this.updates.cell[update]] = update;
    return latest;
  }

  /** Each cell's first update in the rest of this frame's launch, or -1. @param {number} frame */
  upcoming(frame) {
    const next = new Int32Array(this.cells).fill(-1);
    for (let update = this.ends[this.launchAt(frame).lastFrame] - 1; update >= this.ends[frame]; update--) next[this.updates.cell[update]] = update;
    return next;
  }

  /** @param {number} frame */
  launchAt(frame) {
    return this.data.launches[this.data.frames[frame][0]];
  }

  /** The first frame in which a block has had a turn. @param {number} launch @param {number} block */
  frameOf(launch, block) {
    return this.data.frames.findIndex(([index, , end]) => this.data.launches[index].number === launch && block < end);
  }

  /** A launch's number, `BY_HOST` or `BY_NOBODY`. @param {number} update */
  author(update) {
    return update < 0 ? BY_NOBODY : this.updates.launch[update];
  }

  /** @param {RunArray} array @param {number} update */
  value(array, update) {
    return valueOfBits(array.type, this.updates.low[update], this.updates.high[update]);
  }

  /** The element that one of an array's own cells shows. @param {RunArray} array @param {number} cell */
  indices(array, cell) {
    return indicesOf(cell, array.shape, array.shape.map(() => 0)).map((index, axis) => index * array.steps[axis]);
  }

  /** Such as `u[2, 5] = 1.5`. @param {RunArray} array @param {number} cell @param {number} update */
  equation(array, cell, update) {
    const name = `${array.name}[${this.indices(array, cell).join(", ")}]`;
    return this.author(update) === BY_NOBODY ? `${name} is unwritten` : `${name} = ${formatValue(this.value(array, update), array.type)}`;
  }
}
