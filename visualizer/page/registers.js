// What does each thread hold? A table of one warp: a column a thread, a row a register.

import { byId, element, selectById, update } from "./dom.js";
import { EXECUTING, FINISHED } from "./film.js";
import { formatValue } from "./values.js";

/** @import { Player } from "./player.js" */

const STATE_SIGNS = ["■", "□", "‖", "–"];

/** @param {Player} player */
export function registersPanel(player) {
  const { film } = player;
  const { warpSize, registers } = film.data;
  const [table, warpChoice] = [byId("registers"), selectById("warp")];
  for (let warp = 0; warp < film.warps; warp++) warpChoice.append(new Option(`warp ${warp}`));
  warpChoice.hidden = film.warps === 1;
  warpChoice.addEventListener("change", () => player.show({ thread: warpChoice.selectedIndex * warpSize }));

  const lanes = Math.min(warpSize, film.threads);
  const [heads, pcs, ...rows] = ["thread", "pc", ...registers].map((name, row) => {
    const cells = Array.from({ length: lanes }, () => element(row === 0 ? "th" : "td", ""));
    const head = element("th", "", name);
    table.append(element("tr", "", head, ...cells));
    return { head, cells };
  });
  /** @type {number | null} */
  let followed = null;

  // Laying out the table costs more than all the drawing, so it is skipped while it is out of sight.
  let visible = true;
  const observer = new IntersectionObserver((entries) => {
    visible = entries[entries.length - 1].isIntersecting;
    player.redraw();
  });
  player.own(observer).observe(byId("register-file"));

  return () => {
    if (!visible) return;
    const { frame, thread: chosen } = player.view;
    if (chosen !== null) warpChoice.selectedIndex = Math.floor(chosen / warpSize);
    const first = warpChoice.selectedIndex * warpSize;
    const [now, before] = [player.snapshot, film.snapshot(Math.max(0, frame - 1))];

    /** @param {HTMLElement[]} cells @param {(thread: number) => string} text @param {(thread: number) => boolean} changed */
    const fill = (cells, text, changed = () => false) =>
      cells.forEach((cell, lane) => {
        const thread = first + lane;
        if (thread >= film.threads) return update(cell, "");
        const look = changed(thread) ? "changed" : film.state(frame, thread) === EXECUTING ? "" : "idle";
        update(cell, text(thread), thread === chosen ? `${look} chosen` : look);
      });
    fill(heads.cells, (thread) => `${STATE_SIGNS[film.state(frame, thread)]} ${thread}`);
    fill(pcs.cells, (thread) => (film.state(frame, thread) === FINISHED ? "–" : String(now.pc(thread))));

    rows.forEach(({ head, cells }, register) => {
      const meaning = now.meaning(register);
      update(head, `${registers[register].padEnd(3)} ${meaning?.variable ?? ""}`.trimEnd());
      if (!meaning) return fill(cells, () => "·");
      const { type } = meaning;
      fill(
        cells,
        (thread) => formatValue(now.register(register, thread, type), type, 5),
        (thread) => !Object.is(now.register(register, thread, type), before.register(register, thread, type)),
      );
    });
    if (chosen !== null && chosen !== followed) table.parentElement?.scrollTo({ left: heads.cells[chosen - first].offsetLeft - 240 });
    followed = chosen;
  };
}
