// Where are the threads? The source and the assembly, with a count beside each line that has some.

import { costsOfCode } from "./costs.js";
import { addTooltip, byId, element, reveal, update } from "./dom.js";
import { EXECUTING, FINISHED, MASKED } from "./film.js";

/** @import { Player } from "./player.js" */

const KEYWORDS = "def|if|elif|else|for|while|in|and|or|not|return|break|continue|pass|assert|True|False";
const SOURCE_TOKENS = new RegExp(`(?<text>"[^"]*")|(?<comment>[#].*)|(?<keyword>@\\w+|\\b(?:${KEYWORDS})\\b)|(?<number>\\b\\d[\\w.]*)`, "g");
const ASSEMBLY_TOKENS = /(?<comment>;.*)|(?<keyword>^\s*[\w.]+(?![\w.:]))|(?<number>\b\d[\w.]*)/g;

/** @param {string} text @param {RegExp} tokens */
function highlighted(text, tokens) {
  const code = element("code", "");
  let end = 0;
  for (const match of text.matchAll(tokens)) {
    const kind = Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0] ?? "";
    code.append(text.slice(end, match.index), element("span", kind, match[0]));
    end = match.index + match[0].length;
  }
  code.append(text.slice(end));
  // A line that wraps goes on to the right of its own indentation.
  const hang = Math.min(24, text.length - text.trimStart().length + 2);
  Object.assign(code.style, { paddingLeft: `${hang}ch`, textIndent: `${-hang}ch` });
  return code;
}

/**
 * @param {Player} player
 * @param {HTMLElement} box
 * @param {{place: string, code: HTMLElement}[]} lines
 * @param {(pc: number) => number} rowOf
 * @param {Set<number>} faulty The rows that findings point at.
 */
function listing(player, box, lines, rowOf, faulty) {
  const { film } = player;
  const rows = lines.map(({ place, code }, index) => {
    const who = element("span", "who");
    const row = element("div", faulty.has(index) ? "faulty" : "", who, element("span", "place", place), code);
    row.addEventListener("click", () => {
      const frames = film.executed.flatMap((pcs, frame) => ([...pcs].some((pc) => rowOf(pc) === index) ? [frame] : []));
      player.show({ frame: frames.find((frame) => frame > player.view.frame) ?? frames[0] });
    });
    /** @type {string | undefined} */
    let costs;
    addTooltip(row, () => (costs ??= costsOfCode(film, (pc) => rowOf(pc) === index).join("\n")));
    box.append(row);
    return { row, who };
  });
  const headers = new Set(lines.flatMap(({ code }, index) => (/^\s*def /.test(code.textContent ?? "") ? [index] : [])));
  let followed = -1;

  return () => {
    const tallies = rows.map(() => ({ executing: 0, waiting: 0, other: 0 }));
    for (let thread = 0; thread < film.threads; thread++) {
      const state = film.state(player.view.frame, thread);
      const tally = tallies[rowOf(player.snapshot.pc(thread))];
      // A function's end has the line of its `def`, where a thread would seem not to have begun.
      const isAtEnd = state === MASKED && headers.has(rowOf(player.snapshot.pc(thread)));
      if (tally && state !== FINISHED && !isAtEnd) tally[state === EXECUTING ? "executing" : state === MASKED ? "other" : "waiting"]++;
    }
    tallies.forEach(({ executing, waiting, other }, index) => {
      const { row, who } = rows[index];
      if (executing) update(who, `${executing} ■`, "who executing");
      else if (waiting) update(who, `${waiting} ‖`, "who waiting");
      else update(who, other ? `${other} □` : "", "who");
      row.classList.toggle("current", executing > 0);
      row.classList.toggle("held", executing === 0 && waiting > 0);
    });
    const running = tallies.findIndex((tally) => tally.executing > 0);
    const current = running >= 0 ? running : tallies.findIndex((tally) => tally.waiting + tally.other > 0);
    if (current >= 0 && current !== followed) reveal(box, rows[current].row);
    followed = current;
  };
}

/** @param {Player} player */
export function sourcePanel(player) {
  const { data, instructions } = player.film;
  const faulty = new Set(data.findings.flatMap((finding) => [finding, ...finding.moments].map(({ line }) => (line ?? 0) - 1)));
  const tokens = data.sourceIsAssembly ? ASSEMBLY_TOKENS : SOURCE_TOKENS;
  const lines = data.source.map((text, index) => ({ place: String(index + 1), code: highlighted(text, tokens) }));
  return listing(player, byId("source"), lines, (pc) => (instructions.get(pc)?.line ?? 0) - 1, faulty);
}

/** @param {Player} player */
export function assemblyPanel(player) {
  const lines = [];
  /** @type {Map<number, number>} */
  const rows = new Map();
  for (const { pc, labels, text } of player.film.data.assembly) {
    for (const name of labels) lines.push({ place: "", code: element("code", "", element("span", "comment", `${name}:`)) });
    rows.set(pc, lines.length);
    lines.push({ place: String(pc), code: highlighted(`  ${text}`, ASSEMBLY_TOKENS) });
  }
  return listing(player, byId("assembly"), lines, (pc) => rows.get(pc) ?? -1, new Set());
}
