// What does each thread hold? A table of one warp: a column a thread, and a row a variable or, on request, a register.

import { addTooltip, byId, element, reveal, selectById, update } from "./dom.js";
import { EXECUTING, FINISHED } from "./film.js";
import { formatValue } from "./values.js";

/** @import { Film } from "./film.js" */
/** @import { Player } from "./player.js" */

const STATE_SIGNS = ["■", "□", "‖", "–", "="];

/** The kernel's variables come first, and then each function's. @param {Film} film */
function variableRows({ data: { registers, variables } }) {
  const rows = variables.map((variable, index) => ({ ...variable, row: registers.length + index }));
  return rows.sort((left, right) => (left.routine ?? -1) - (right.routine ?? -1));
}

/** @param {Film} film */
function registerRows({ data: { registers } }) {
  const rows = registers.map((name, row) => ({ name, row, function: null }));
  return rows.sort((left, right) => left.name.localeCompare(right.name, "en", { numeric: true }));
}

/** @param {Player} player */
export function registersPanel(player) {
  const { film } = player;
  const { warpSize } = film.data;
  const [table, scroller, warpChoice, kind] = [byId("registers"), byId("holdings"), selectById("warp"), selectById("rows")];
  for (let warp = 0; warp < film.warps; warp++) warpChoice.append(new Option(`warp ${warp}`));
  warpChoice.hidden = film.warps === 1;
  warpChoice.addEventListener("change", () => player.show({ thread: warpChoice.selectedIndex * warpSize }));
  if (film.data.variables.length === 0) kind.value = "registers";
  const threadIn = (/** @type {number} */ lane) => warpChoice.selectedIndex * warpSize + lane;

  /** @param {"th" | "td"} tag @param {(Node | string)[]} title */
  function addRow(tag, ...title) {
    const cells = Array.from({ length: Math.min(warpSize, film.threads) }, () => element(tag, ""));
    const head = element("th", "", ...title);
    return { head, cells, line: table.appendChild(element("tr", "", head, ...cells)) };
  }

  /** @param {string} name @param {number} row @param {number} thread */
  function describe(name, row, thread) {
    if (thread >= film.threads) return "";
    const reading = player.snapshot.reading(row, thread);
    if (!reading) return `${film.threadName(thread)} has no value for ${name}`;
    const { type, value, isRemembered } = reading;
    return `${film.threadName(thread)}: ${name} = ${formatValue(value, type)} (${type})${isRemembered ? "\nits last known value; the code keeps it no longer" : ""}`;
  }

  function build() {
    table.replaceChildren();
    const isRaw = kind.value === "registers";
    const [heads, pcs] = [addRow("th", "thread"), isRaw ? addRow("td", "pc") : undefined];
    const rows = (isRaw ? registerRows(film) : variableRows(film)).map((it) => {
      const made = addRow("td", it.name, ...(it.function ? [element("small", "", ` in ${it.function}`)] : []));
      made.cells.forEach((cell, lane) => addTooltip(cell, () => describe(it.name, it.row, threadIn(lane))));
      return { ...it, ...made };
    });
    return { isRaw, heads, pcs, rows };
  }

  let shown = build();
  kind.addEventListener("change", () => {
    shown = build();
    player.redraw();
  });
  /** @type {{frame: number, thread: number | null}} */
  let followed = { frame: 0, thread: null };

  return () => {
    const { snapshot, view } = player;
    const { frame, thread: chosen } = view;
    if (chosen !== null) warpChoice.selectedIndex = Math.floor(chosen / warpSize);
    const changes = film.changed[frame];
    const changed = new Set(changes.row.map((row, at) => row * film.threads + changes.thread[at]));

    /** @param {HTMLElement[]} cells @param {(thread: number) => string[]} show Gives the text, and then any classes. */
    const fill = (cells, show) =>
      cells.forEach((cell, lane) => {
        const thread = threadIn(lane);
        if (thread >= film.threads) return update(cell, "");
        const [text, ...looks] = show(thread);
        if (film.state(frame, thread) !== EXECUTING) looks.push("idle");
        if (thread === chosen) looks.push("chosen");
        update(cell, text, looks.join(" ").trim());
      });
    fill(shown.heads.cells, (thread) => [`${STATE_SIGNS[film.state(frame, thread)]} ${thread}`]);
    fill(shown.pcs?.cells ?? [], (thread) => [film.state(frame, thread) === FINISHED ? "–" : String(snapshot.pc(thread))]);
    for (const { name, row, head, cells } of shown.rows) {
      if (shown.isRaw) update(head, `${name.padEnd(3)} ${snapshot.variableIn(row)}`.trimEnd());
      fill(cells, (thread) => {
        const reading = snapshot.reading(row, thread);
        if (!reading) return ["·", "empty"];
        const look = changed.has(row * film.threads + thread) ? "changed" : reading.isRemembered ? "remembered" : "";
        return [formatValue(reading.value, reading.type, 5), look];
      });
    }

    const news = frame === followed.frame || player.playing ? undefined : shown.rows.find(({ row }) => changes.row.includes(row));
    if (news) reveal(scroller, news.line, shown.heads.line.offsetHeight);
    if (chosen !== null && chosen !== followed.thread) scroller.scrollLeft = shown.heads.cells[chosen % warpSize].offsetLeft - 240;
    followed = view;
  };
}
