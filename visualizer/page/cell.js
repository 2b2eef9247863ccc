// Who read and wrote the selected element? Each access is a button that goes to it.

import { byId, counted, element, reveal, withCommas } from "./dom.js";
import { READ } from "./film.js";

/** @import { Film } from "./film.js" */
/** @import { Player } from "./player.js" */

/** A counter may be touched a million times, so only those around the current frame are listed. */
const MOST_LISTED = 60;
const VERBS = ["read", "written", "updated atomically"];

/** Lists every access if the frames hold them all, and otherwise the users that the recorder noted.
 * @param {Film} film @param {number} cell */
function historyOf(film, cell) {
  const { steps } = film.data;
  /** @param {Int32Array} cells */
  const rowsIn = (cells) => {
    const rows = [];
    for (let at = cells.indexOf(cell); at >= 0; at = cells.indexOf(cell, at + 1)) rows.push(at);
    return rows;
  };
  /** @param {Record<"thread" | "pc" | "kind", Int32Array>} table @param {number} at @param {number} frame @param {string} when */
  const entry = ({ thread, pc, kind }, at, frame, when) => {
    const line = film.instructions.get(pc[at])?.line;
    const text = `${when}: ${VERBS[kind[at]]} by ${film.threadName(thread[at])} ${line ? `on line ${line}` : `at pc ${pc[at]}`}`;
    return { frame, thread: thread[at], kind: kind[at], text };
  };

  const seen = film.accesses.flatMap((table, frame) => rowsIn(table.cell).map((at) => entry(table, at, frame, `step ${withCommas(steps[frame])}`)));
  if (seen.length === film.totals.reads[cell] + film.totals.writes[cell]) return { cell, entries: seen, isCut: false };
  const { count, firstStep, lastStep } = film.users;
  const entries = rowsIn(film.users.cell).map((at) => {
    const [first, last] = [withCommas(firstStep[at]), withCommas(lastStep[at])];
    const when = count[at] > 1 ? `steps ${first} to ${last}, ${counted(count[at], "time")}` : `step ${first}`;
    return entry(film.users, at, steps.findIndex((step) => step >= firstStep[at]), when);
  });
  return { cell, entries: entries.sort((left, right) => left.frame - right.frame), isCut: film.totals.hasMoreUsers[cell] > 0 };
}

/** @param {Player} player */
export function cellPanel(player) {
  const { film } = player;
  const [title, summary, list] = [element("h3", ""), element("span", "hint"), element("div", "history")];
  const close = element("button", "", "Close");
  close.addEventListener("click", () => player.show({ cell: null }));
  byId("cell").append(element("div", "caption", title, summary, close), list);
  /** @type {ReturnType<typeof historyOf> | undefined} */
  let shown;

  return () => {
    const { cell, frame } = player.view;
    byId("cell").hidden = cell === null;
    if (cell === null) return;
    if (shown?.cell !== cell) shown = historyOf(film, cell);
    const history = shown.entries;
    title.textContent = player.snapshot.equation(cell);
    const totals = `${counted(film.totals.reads[cell], "read")} and ${counted(film.totals.writes[cell], "write")} by this block`;
    summary.textContent = shown.isCut ? `${totals}; only the first threads are listed` : totals;

    const latest = Math.max(0, history.findLastIndex((access) => access.frame <= frame));
    const first = Math.max(0, latest - MOST_LISTED / 2);
    const rows = history.slice(first, first + MOST_LISTED).map((access) => {
      const when = access.frame === frame ? "now" : access.frame > frame ? "later" : "earlier";
      const row = element("button", `${access.kind === READ ? "reads" : "writes"} ${when}`, access.text);
      row.addEventListener("click", () => player.show({ frame: access.frame, thread: access.thread }));
      return row;
    });
    list.replaceChildren(...rows);
    if (rows.length > 0) reveal(list, rows[latest - first]);
  };
}
