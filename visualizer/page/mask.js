// What is each thread doing? One sign a thread, with a warp's lanes side by side.

import { byId, canvasById, makePointable } from "./dom.js";
import { STATE_NAMES, WAITING_IN_WARP } from "./film.js";
import { colours, drawThread, freshPen, label, legendEntry, outline } from "./paint.js";

/** @import { Player } from "./player.js" */

/** @param {Player} player */
export function maskPanel(player) {
  const { film } = player;
  const { warpSize } = film.data;
  const canvas = canvasById("mask");
  const names = film.states.includes(WAITING_IN_WARP) ? STATE_NAMES : STATE_NAMES.slice(0, WAITING_IN_WARP);
  const legend = names.map((name, state) => legendEntry(byId("mask-legend"), name, (pen) => drawThread(pen, state, 1, 1, 12)));
  const lanes = Math.min(warpSize, film.threads);
  // A lone warp needs no name, and so lines up with the bars above it.
  const margin = film.warps > 1 ? 56 : 0;
  let [across, down, warpsPerRow] = [1, 1, 1];

  /** @param {number} thread */
  const corner = (thread) => {
    const warp = Math.floor(thread / warpSize);
    return [(warp % warpsPerRow) * (margin + lanes * across) + margin + (thread % warpSize) * across, 2 + Math.floor(warp / warpsPerRow) * down];
  };
  const threads = Array.from({ length: film.threads }, (_, thread) => thread);
  makePointable(
    canvas,
    (x, y) => threads.find((thread) => x >= corner(thread)[0] && x < corner(thread)[0] + across && y < corner(thread)[1] + down),
    (thread) => {
      const pc = player.snapshot.pc(thread);
      return `${film.threadName(thread)}: ${STATE_NAMES[film.state(player.view.frame, thread)]}\npc ${pc}  ${film.instructions.get(pc)?.text ?? ""}`;
    },
    (thread) => player.show({ thread }),
  );

  return () => {
    const width = canvas.clientWidth;
    const wanted = Math.floor((film.threads > 128 ? 64 : 32) / lanes);
    warpsPerRow = Math.max(1, Math.min(film.warps, wanted, Math.floor(width / (margin + 7 * lanes))));
    across = Math.min(64, (width / warpsPerRow - margin) / lanes);
    const size = Math.max(3, Math.floor(Math.min(28, across - (across > 14 ? 4 : 1.5))));
    const numbered = film.warps === 1 && across >= 18;
    down = Math.max(13, size + 4) + (numbered ? 14 : 0);
    const pen = freshPen(canvas, width, Math.ceil(film.warps / warpsPerRow) * down + 2);
    const counts = STATE_NAMES.map(() => 0);
    for (const thread of threads) {
      const [left, y] = corner(thread);
      const x = Math.round(left + (across - size) / 2);
      const state = film.state(player.view.frame, thread);
      counts[state]++;
      drawThread(pen, state, x, y + 1, size);
      if (thread === player.view.thread) outline(pen, colours.ink, x - 2, y - 1, size + 4, size + 4);
      if (numbered) label(pen, String(thread), x + size / 2, y + size + 12);
      if (margin && thread % warpSize === 0) label(pen, `warp ${thread / warpSize}`, left - 4, y + 1 + size / 2, colours.muted, "right");
    }
    legend.forEach((draw, state) => draw(String(counts[state])));
  };
}
