// Who read and wrote the selected element? Each access is a button that goes to it.

import { byId, counted, element, reveal, withCommas } from "./dom.js";
import { READ } from "./film.js";

/** @import { Film } from "./film.js" */
/** @import { Player } from "./player.js" */

/** A counter may be touched a million times, so only those around the current frame are listed. */
const MOST_LISTED = 60;
const VERBS = ["read", "written", "updated atomically"];

/** The accesses that the frames hold, and a summary for each user that has more in steps without a frame.
 * @param {Film} film @param {number} cell */
function historyOf(film, cell) {
  const { steps } = film.data;
  /** @param {Int32Array} cells */
  const rowsIn = (cells) => {
    const rows = [];
    for (let at = cells.indexOf(cell); at >= 0; at = cells.indexOf(cell, at + 1)) rows.push(at);
    return rows;
  };
  /** @param {Record<"thread" | "pc" | "kind", Int32Array>} table @param {number} at */
  const access = ({ thread, pc, kind }, at) => {
    const line = film.instructions.get(pc[at])?.line;
    const text = `${VERBS[kind[at]]} by ${film.threadName(thread[at])} ${line ? `on line ${line}` : `at pc ${pc[at]}`}`;
    return { thread: thread[at], pc: pc[at], look: kind[at] === READ ? "reads" : "writes", text };
  };

  const shown = film.accesses.flatMap((table, frame) => rowsIn(table.cell).map((at) => ({ ...access(table, at), frame, step: steps[frame] })));
  const { count, firstStep, lastStep } = film.users;
  const skipped = rowsIn(film.users.cell).flatMap((at) => {
    const { thread, pc, look, text } = access(film.users, at);
    const missing = count[at] - shown.filter((it) => it.thread === thread && it.pc === pc && it.look === look).length;
    const [first, last] = [withCommas(firstStep[at]), withCommas(lastStep[at])];
    const summary = count[at] > 1 ? `steps ${first} to ${last}, ${counted(count[at], "time")}: ${text} (${withCommas(missing)} not shown)` : `step ${first}: ${text} (not shown)`;
    return missing > 0 ? [{ step: firstStep[at], row: element("p", look, summary) }] : [];
  });
  const isCut = film.totals.hasMoreUsers[cell] > 0 && shown.length < film.totals.reads[cell] + film.totals.writes[cell];
  /** Made when they are first listed, and then kept, so that one can keep the focus. @type {HTMLElement[]} */
  const buttons = [];
  return { cell, shown, skipped, isCut, buttons };
}

/** @param {Player} player */
export function cellPanel(player) {
  const { film } = player;
  const [title, summary, list] = [element("h3", ""), element("span", "hint"), element("div", "history")];
  const close = element("button", "", "Close");
  close.addEventListener("click", () => player.show({ cell: null }));
  byId("cell").append(element("div", "caption", title, summary, close), list);
  /** @type {ReturnType<typeof historyOf> | undefined} */
  let history;

  return () => {
    const { cell, frame } = player.view;
    byId("cell").hidden = cell === null;
    if (cell === null) return;
    if (history?.cell !== cell) history = historyOf(film, cell);
    const { shown, skipped, isCut, buttons } = history;
    title.textContent = player.snapshot.equation(cell);
    const totals = `${counted(film.totals.reads[cell], "read")} and ${counted(film.totals.writes[cell], "write")} by this block`;
    summary.textContent = isCut ? `${totals}; not all are listed` : totals;

    const latest = Math.max(0, shown.findLastIndex((access) => access.frame <= frame));
    const first = Math.max(0, latest - MOST_LISTED / 2);
    const rows = shown.slice(first, first + MOST_LISTED).map((access, index) => {
      const row = (buttons[first + index] ??= element("button", "", `step ${withCommas(access.step)}: ${access.text}`));
      row.className = `${access.look} ${access.frame === frame ? "now" : access.frame > frame ? "later" : "earlier"}`;
      row.onclick = () => player.show({ frame: access.frame, thread: access.thread });
      return { step: access.step, row };
    });
    const focused = buttons.find((button) => button === document.activeElement);
    list.replaceChildren(...[...skipped, ...rows].sort((left, right) => left.step - right.step).map(({ row }) => row));
    focused?.focus({ preventScroll: true });
    if (rows.length > 0) reveal(list, buttons[latest]);
  };
}
