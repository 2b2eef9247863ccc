// Where does a shuffle take each value? One warp's lanes stand in two rows, with an arrow to each lane from the one that it reads.

import { byId, canvasById, makePointable } from "./dom.js";
import { colours, freshPen, label } from "./paint.js";

/** @import { Pen } from "./paint.js" */
/** @import { Player } from "./player.js" */

/** A shuffle's warp has this many, whatever machine the page shows. */
const LANES = 32;
const [EXCHANGE_LEFT, EXCHANGE_HEIGHT] = [40, 112];
const [ARROW_TOP, ARROW_BOTTOM] = [18, 94];

/** @param {Pen} pen @param {string} colour @param {number} from @param {number} to @param {number} thickness */
function drawArrow(pen, colour, from, to, thickness) {
  const [middle, neck] = [(ARROW_TOP + ARROW_BOTTOM) / 2, ARROW_BOTTOM - 6];
  [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [colour, colour, thickness];
  pen.beginPath();
  pen.moveTo(from, ARROW_TOP);
  pen.bezierCurveTo(from, middle - 20, to, middle + 10, to, neck);
  pen.stroke();
  pen.beginPath();
  for (const [x, y] of [[to - 3.5, neck], [to + 3.5, neck], [to, ARROW_BOTTOM]]) pen.lineTo(x, y);
  pen.fill();
}

/** @param {Player} player */
export function exchangePanel(player) {
  const { film } = player;
  const [section, canvas] = [byId("shuffle"), canvasById("exchange")];
  section.hidden = film.exchanges.every(({ to }) => to.length === 0);
  const lanes = Math.min(LANES, film.threads);
  /** The first thread of the warp that is drawn, and the room for each lane. */
  let [first, across] = [0, 1];

  /** @param {number} thread */
  const sourceOf = (thread) => {
    const { from, to } = film.exchanges[player.view.frame];
    return to.includes(thread) ? from[to.indexOf(thread)] : undefined;
  };
  makePointable(
    canvas,
    (x) => {
      const thread = first + Math.floor((x - EXCHANGE_LEFT) / across);
      return thread >= first && thread < Math.min(first + lanes, film.threads) ? thread : undefined;
    },
    (thread) => {
      const source = sourceOf(thread);
      return `${film.threadName(thread)}: lane ${thread % LANES} reads ${source === undefined ? "no lane" : `lane ${source % LANES}`}`;
    },
    (thread) => player.show({ thread }),
  );

  return () => {
    if (section.hidden) return;
    const { to } = film.exchanges[player.view.frame];
    const selected = player.view.thread;
    const warpOf = (/** @type {number} */ thread) => Math.floor(thread / LANES);
    const warps = new Set(to.map(warpOf));
    const warp = selected !== null && warps.has(warpOf(selected)) ? warpOf(selected) : warpOf(to[0] ?? 0);
    const others = warps.size > 1 ? `, of ${warps.size} that shuffle; select a thread to see its warp` : "";
    byId("shuffle-summary").textContent = to.length === 0 ? "none in this step" : `warp ${warp}${others}`;

    const width = canvas.clientWidth;
    const pen = freshPen(canvas, width, EXCHANGE_HEIGHT);
    [first, across] = [warp * LANES, (width - EXCHANGE_LEFT) / lanes];
    const centre = (/** @type {number} */ thread) => EXCHANGE_LEFT + (thread - first + 0.5) * across;
    const rows = [ARROW_TOP - 9, ARROW_BOTTOM + 9];
    ["from", "to"].forEach((word, row) => label(pen, word, 0, rows[row], colours.muted, "left"));
    for (let thread = first; thread < Math.min(first + lanes, film.threads); thread++) {
      const source = sourceOf(thread);
      if (across >= 15 || thread % 4 === 0) for (const y of rows) label(pen, String(thread - first), centre(thread), y);
      if (source === undefined) continue;
      const colour = thread === selected ? colours.ink : source === thread ? colours.masked : colours.read;
      drawArrow(pen, colour, centre(source), centre(thread), thread === selected ? 2.5 : 1.2);
    }
  };
}
