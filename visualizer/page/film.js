// What did the machine hold in a given frame? This reads the format that ../src/html/frames.rs explains.
//
// A frame is a difference from the frame before. Copies kept along the way make any frame quick to reach.

import { formatComplex, formatValue, valueOfBits } from "./values.js";

/**
 * @typedef {{name: string, space: string, type: string, start: number, length: number, aliasOf: number | null} & Record<"shape" | "origin" | "fullShape", number[]>} FilmArray
 *   A window of `shape` at `origin`. `start` is the first of its cells, which are numbered through all arrays.
 * @typedef {{pc: number, labels: string[], text: string, line: number | null, cost: string | null}} Instruction
 * @typedef {[block: number, core: number, slot: number, start: number, end: number, ending: number]} Stay
 *   It ends with 0 when the block finishes, 1 at a grid barrier, and 2 at a fault.
 * @typedef {{summary: string, grid: number[], stays: Stay[], cutAt: number | null, roofline: Roofline | null} & Record<"cores" | "cycles" | "filmed", number>} Schedule
 * @typedef {{summary: string} & Record<"intensity" | "requestedIntensity", number | null> & Record<"flops" | "peakFlops" | "peakBytes", number>} Roofline
 * @typedef {{text: string, line: number | null}} Label
 * @typedef {Label & Record<"launch" | "block", number> & Record<"frame" | "thread" | "cell", number | null>} Moment
 * @typedef {Record<"code" | "severity" | "message", string> & {line: number | null, labels: Label[], notes: string[], help: string | null, moments: Moment[]}} Finding
 * @typedef {{name: string, routine: number | null, function: string | null}} Variable A kernel's own have no routine.
 * @typedef {object} FilmData
 * @property {string} title
 * @property {string} subtitle
 * @property {string[]} notices
 * @property {string} style
 * @property {number[]} block Threads along x, y and z.
 * @property {number} warpSize
 * @property {Schedule | null} schedule
 * @property {string[]} registers
 * @property {Variable[]} variables Rows count the registers, and then these.
 * @property {string[]} types
 * @property {string[]} names
 * @property {string[]} source
 * @property {boolean} sourceIsAssembly
 * @property {Instruction[]} assembly
 * @property {FilmArray[]} arrays
 * @property {Finding[]} findings
 * @property {number[]} steps The step that each frame shows.
 * @property {number[][]} splits For each frame, the warps that split since the one before.
 * @property {number[][]} reconvergences Likewise.
 * @property {number[]} barriers For each frame, how many opened since the one before.
 * @property {string} frames
 */

export const [EXECUTING, MASKED, WAITING, FINISHED, WAITING_IN_WARP] = [0, 1, 2, 3, 4];
export const STATE_NAMES = ["executing", "masked off", "at a barrier", "finished", "at a warp operation"];
/** The other kinds of access are a write and an atomic update. */
export const READ = 0;

const FRAMES_PER_COPY = 32;

/** @param {string} base64 */
export async function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

class Numbers {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  unsigned() {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++];
      value |= (byte & 127) << shift;
      if (!(byte & 128)) return value >>> 0;
    }
  }

  signed() {
    const zigzag = this.unsigned();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** Adds runs of equal differences to `words`. @param {Int32Array} words */
  addRuns(words) {
    for (let at = 0; at < words.length; ) {
      const end = at + this.unsigned();
      const difference = this.signed();
      if (difference !== 0) for (; at < end; at++) words[at] += difference;
      at = end;
    }
  }

  /** Applies one frame's patches. @param {Int32Array} words */
  patch(words) {
    for (let length = this.unsigned(); length > 0; length = this.unsigned()) {
      const start = this.unsigned();
      this.addRuns(words.subarray(start, start + length));
    }
  }

  /** @template {string} Name @param {Name[]} names */
  table(...names) {
    const length = this.unsigned();
    const columns = names.map((name) => {
      const values = new Int32Array(length);
      this.addRuns(values);
      for (let at = 1; at < length; at++) values[at] += values[at - 1];
      return [name, values];
    });
    return /** @type {Record<Name, Int32Array>} */ (Object.fromEntries(columns));
  }
}

export class Film {
  /** @type {Int32Array[]} */ #copies = [];
  /** @type {number[]} */ #offsets = [];
  /** @type {Record<"cell" | "thread" | "pc" | "kind", Int32Array>[]} */ accesses = [];
  /** What each frame's shuffle took from one thread to another. @type {Record<"from" | "to", Int32Array>[]} */ exchanges = [];
  /** The values that each frame's own step changed. @type {Record<"row" | "thread", Int32Array>[]} */ changed = [];
  #numbers;

  /** @param {FilmData} data */
  static async unpack(data) {
    return new Film(data, await inflate(data.frames));
  }

  /** @param {FilmData} data @param {Uint8Array} bytes */
  constructor(data, bytes) {
    this.data = data;
    this.last = data.steps.length - 1;
    this.threads = data.block.reduce((product, size) => product * size, 1);
    this.warps = Math.ceil(this.threads / data.warpSize);
    this.cells = data.arrays.reduce((sum, array) => sum + array.length, 0);
    this.rowsStart = 2 * this.threads + data.registers.length;
    this.memoryStart = this.rowsStart + 2 * this.threads * (data.registers.length + data.variables.length);
    this.instructions = new Map(data.assembly.map((instruction) => [instruction.pc, instruction]));
    /** Every thread's state in every frame. */
    this.states = new Uint8Array(data.steps.length * this.threads);
    /** The instructions that executed in each frame. @type {Set<number>[]} */
    this.executed = [];
    /** The least and greatest value of each array in the whole film, so that its scale stays put. */
    this.ranges = data.arrays.map(() => ({ low: Infinity, high: -Infinity }));
    this.#numbers = new Numbers(bytes);
    /** The first frame in which each cell has a value. */
    this.writtenFrom = this.#numbers.table("frame").frame;

    const words = new Int32Array(2 * (this.memoryStart + this.cells));
    for (let frame = 0; frame <= this.last; frame++) this.#readFrame(frame, words);
    /** These two cover all steps, also those without a frame. */
    this.totals = this.#numbers.table("reads", "writes", "hasMoreUsers");
    this.users = this.#numbers.table("cell", "thread", "pc", "kind", "count", "firstStep", "lastStep");
  }

  /** @param {number} frame @param {Int32Array} words */
  #readFrame(frame, words) {
    const numbers = this.#numbers;
    this.#offsets.push(numbers.at);
    numbers.patch(words);
    if (frame % FRAMES_PER_COPY === 0) this.#copies.push(words.slice());
    this.states.set(words.subarray(0, this.threads), frame * this.threads);
    const executed = new Set();
    for (let thread = 0; thread < this.threads; thread++) if (words[thread] === EXECUTING) executed.add(words[this.threads + thread]);
    this.executed.push(executed);

    const accesses = numbers.table("cell", "thread", "pc", "kind");
    this.accesses.push(accesses);
    this.changed.push(numbers.table("row", "thread"));
    this.exchanges.push(numbers.table("from", "to"));

    const snapshot = new Snapshot(this, frame, words);
    this.data.arrays.forEach((array, index) => {
      const range = this.ranges[index];
      /** @param {number} value */
      const widen = (value) => {
        if (value < range.low && value > -Infinity) range.low = value;
        if (value > range.high && value < Infinity) range.high = value;
      };
      if (frame % FRAMES_PER_COPY === 0 || frame === this.last) snapshot.values(array).forEach(widen);
      accesses.cell.forEach((cell, at) => {
        if (accesses.kind[at] !== READ && holds(array, cell)) widen(Number(snapshot.value(array.type, this.memoryStart + cell)));
      });
    });
  }

  /** @param {number} frame */
  snapshot(frame) {
    const copy = Math.floor(frame / FRAMES_PER_COPY);
    const words = this.#copies[copy].slice();
    for (let next = copy * FRAMES_PER_COPY + 1; next <= frame; next++) {
      this.#numbers.at = this.#offsets[next];
      this.#numbers.patch(words);
    }
    return new Snapshot(this, frame, words);
  }

  /** @param {number} frame @param {number} thread */
  state(frame, thread) {
    return this.states[frame * this.threads + thread];
  }

  /** @param {number} cell */
  arrayOf(cell) {
    return /** @type {FilmArray} */ (this.data.arrays.find((array) => holds(array, cell)));
  }

  /** Such as `tile[2, 5]`. @param {number} cell */
  cellName(cell) {
    const array = this.arrayOf(cell);
    return `${array.name}[${indicesOf(cell - array.start, array.shape, array.origin).join(", ")}]`;
  }

  /** @param {number} thread */
  threadName(thread) {
    const [width, height, depth] = this.data.block;
    const place = [thread % width, Math.floor(thread / width) % height, Math.floor(thread / width / height)];
    return width === this.threads ? `thread ${thread}` : `thread (${place.slice(0, depth > 1 ? 3 : 2).join(", ")})`;
  }
}

/** @param {FilmArray} array @param {number} cell */
export const holds = (array, cell) => cell >= array.start && cell < array.start + array.length;

/** The indices of item number `flat` of a window, counted row by row. @param {number} flat @param {number[]} shape @param {number[]} origin */
export function indicesOf(flat, shape, origin) {
  const inner = (/** @type {number} */ axis) => shape.slice(axis + 1).reduce((product, size) => product * size, 1);
  return shape.map((size, axis) => origin[axis] + (Math.floor(flat / inner(axis)) % size));
}

/** The machine in one frame. */
export class Snapshot {
  /** @param {Film} film @param {number} frame @param {Int32Array} words */
  constructor(film, frame, words) {
    this.film = film;
    this.frame = frame;
    this.words = words;
  }

  /** @param {number} thread */
  pc(thread) {
    return this.words[this.film.threads + thread];
  }

  /** The variable that a register holds for the executing threads. @param {number} register */
  variableIn(register) {
    return this.film.data.names[this.words[2 * this.film.threads + register] - 1] ?? "";
  }

  /** What a thread has in a register or a variable, if anything. @param {number} row @param {number} thread */
  reading(row, thread) {
    const { threads, rowsStart, data } = this.film;
    const place = rowsStart + 2 * threads * row + thread;
    const type = data.types[(this.words[place] >> 1) - 1];
    return type ? { type, value: this.value(type, place + threads), isRemembered: this.words[place] % 2 === 1 } : undefined;
  }

  /** @param {number} cell */
  isUnwritten(cell) {
    return this.frame < this.film.writtenFrom[cell];
  }

  /** An unwritten cell is NaN, which no scale takes in. @param {FilmArray} array */
  values({ type, start, length }) {
    const value = (/** @type {number} */ cell) => (this.isUnwritten(cell) ? NaN : Number(this.value(type, this.film.memoryStart + cell)));
    return new Float64Array(length).map((_, index) => value(start + index));
  }

  /** @param {number} cell */
  cellText(cell) {
    const { type } = this.film.arrayOf(cell);
    return formatValue(this.value(type, this.film.memoryStart + cell), type);
  }

  /** Such as `tile[2, 5] = 1.5`, or for either part of a complex number `z[1, 2] = (0.5+1j)`. @param {number} cell */
  equation(cell) {
    const { film } = this;
    if (this.isUnwritten(cell)) return `${film.cellName(cell)} is unwritten`;
    const array = film.arrayOf(cell);
    const whole = array.name.replace(/\.(real|imag)$/, "");
    const isAlike = (/** @type {FilmArray} */ other) => String([other.origin, other.shape]) === String([array.origin, array.shape]);
    const [real, imaginary] = ["real", "imag"].map((part) => film.data.arrays.find((other) => other.name === `${whole}.${part}` && isAlike(other)));
    if (!real || !imaginary || whole === array.name) return `${film.cellName(cell)} = ${this.cellText(cell)}`;
    const [first, second] = [real, imaginary].map(({ start }) => this.cellText(start + cell - array.start));
    return `${film.cellName(cell).replace(array.name, whole)} = ${formatComplex(first, second)}`;
  }

  /** @param {string} type @param {number} place */
  value(type, place) {
    return valueOfBits(type, this.words[place], this.words[this.words.length / 2 + place]);
  }
}
