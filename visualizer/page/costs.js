// How do accesses coalesce or conflict? The hardware model's words for each instruction, gathered for a line or a cell.

import { READ } from "./film.js";

/** @import { Film } from "./film.js" */

const ACCESS_NOUNS = ["read", "write", "atomic update"];

/** A sentence for each access to an array by the instructions that `isWanted` picks.
 * @param {Film} film @param {(pc: number) => boolean} isWanted */
export function costsOfCode(film, isWanted) {
  const { cell, pc, kind } = film.users;
  /** The arrays that this block was seen to use at each instruction. @type {Map<number, Set<string>>} */
  const uses = new Map();
  pc.forEach((at, row) => {
    if (isWanted(at)) uses.set(at, (uses.get(at) ?? new Set()).add(`${ACCESS_NOUNS[kind[row]]} of ${film.arrayOf(cell[row]).name}`));
  });
  const accesses = film.data.assembly.filter((it) => it.cost && isWanted(it.pc));
  return [...new Set(accesses.map((it) => `${[...(uses.get(it.pc) ?? [it.text])].join(", ")}: ${it.cost}`))];
}

/** A sentence for each instruction that used a cell. @param {Film} film @param {number} wanted */
export function costsOfCell(film, wanted) {
  const { cell, pc, kind } = film.users;
  /** @type {Set<string>} */
  const sentences = new Set();
  for (let row = cell.indexOf(wanted); row >= 0; row = cell.indexOf(wanted, row + 1)) {
    const { line, cost } = film.instructions.get(pc[row]) ?? {};
    if (cost) sentences.add(`${kind[row] === READ ? "read" : "written"} ${line ? `on line ${line}` : `at pc ${pc[row]}`}: ${cost}`);
  }
  return [...sentences];
}
