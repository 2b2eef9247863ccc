// Which block ran on which core, and when? Cycles run to the right, and each of a core's places for blocks is a row.

import { byId, canvasById, counted, makePointable, selectById, withCommas } from "./dom.js";
import { box, colours, freshPen, label, legendEntry, outline } from "./paint.js";

/** @import { Schedule } from "./film.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Player } from "./player.js" */

/** The close view is this many times as long as the filmed block's stay. */
const NEARBY_STAYS = 12;
const [CORES_LEFT, CORES_HEIGHT] = [56, 256];

/** Such as `block 11` or `block (3, 1)`. @param {number} block @param {number[]} grid */
function blockName(block, [width, height, depth]) {
  const place = [block % width, Math.floor(block / width) % height, Math.floor(block / width / height)];
  return `block ${height * depth > 1 ? `(${place.slice(0, depth > 1 ? 3 : 2).join(", ")})` : withCommas(block)}`;
}

/** 1, 2 or 5 times a power of ten. @param {number} least */
function roundStride(least) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/** @param {Schedule} schedule */
function staysOf({ stays, filmed }) {
  /** Neighbours in a row take turns with two shades. @type {Map<string, number>} */
  const turns = new Map();
  return stays.map(([block, core, slot, start, end, ending]) => {
    const turn = turns.get(`${core} ${slot}`) ?? 0;
    turns.set(`${core} ${slot}`, turn + 1);
    return { block, core, slot, start, end, waits: ending === 1, isStopped: ending === 2, isFilmed: block === filmed, isOdd: turn % 2 === 1 };
  });
}

/** @param {Player} player */
export function coresPanel(player) {
  const { schedule } = player.film.data;
  byId("blocks").hidden = !schedule;
  if (!schedule) return () => {};
  const [canvas, zoom] = [canvasById("cores"), selectById("cores-zoom")];
  const stays = staysOf(schedule);
  const filmed = stays.find((stay) => stay.isFilmed);
  const cycles = Math.max(1, schedule.cycles);
  const nearby = filmed ? Math.max(1, NEARBY_STAYS * (filmed.end - filmed.start)) : cycles;
  zoom.hidden = nearby >= cycles;
  zoom.addEventListener("change", () => player.redraw());

  const notes = [schedule.summary];
  if (schedule.cutAt !== null) notes.push(`other blocks that start from cycle ${withCommas(schedule.cutAt)} on are not drawn`);
  byId("cores-summary").textContent = notes.join(" · ");
  const legend = [
    legendEntry(byId("cores-legend"), "this block", (pen) => box(pen, colours.executing, 0, 3, 14, 8)),
    legendEntry(byId("cores-legend"), "others", (pen) => box(pen, colours["bar-high"], 0, 3, 14, 8)),
  ];

  const slots = stays.reduce((most, stay) => Math.max(most, stay.slot + 1), 1);
  const gap = schedule.cores <= 16 ? 5 : 0;
  const row = Math.min(20, CORES_HEIGHT / schedule.cores / slots);
  const band = slots * row + gap;
  const bottom = 3 + schedule.cores * band;
  let [first, pitch, drawn] = [0, 1, ""];

  /** A stay is at least a pixel wide, and the filmed one a few. @param {(typeof stays)[number]} stay */
  function areaOf({ core, slot, start, end, isFilmed }) {
    const [from, to] = [start, end].map((cycle) => Math.max(0, cycle - first) * pitch);
    return { x: CORES_LEFT + from, y: 3 + core * band + slot * row, width: end < first ? 0 : Math.max(isFilmed ? 3 : 1, to - from) };
  }

  makePointable(
    canvas,
    (x, y) => {
      const under = stays.filter((stay) => {
        const area = areaOf(stay);
        return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + Math.max(1, row);
      });
      return under.find((stay) => stay.isFilmed) ?? under.at(-1);
    },
    ({ block, core, start, end, waits, isStopped, isFilmed }) =>
      [
        `${blockName(block, schedule.grid)} on core ${core}`,
        `cycles ${withCommas(start)} to ${withCommas(end)} (${counted(end - start, "cycle")})`,
        ...(waits ? ["then it waits at a grid barrier"] : []),
        ...(isStopped ? ["the run stopped before it finished"] : []),
        isFilmed ? "this page shows it" : `--block ${block} shows it`,
      ].join("\n"),
  );

  /** @param {Pen} pen @param {(typeof stays)[number]} stay */
  function drawStay(pen, stay) {
    const { x, y, width } = areaOf(stay);
    if (width === 0 || x > canvas.clientWidth) return;
    const [across, down] = [width >= 5 ? width - 1 : width, row >= 4 ? row - 1 : row];
    const shade = stay.isOdd ? colours["bar-low"] : colours["bar-high"];
    box(pen, stay.isFilmed ? colours.executing : shade, x, y, across, down);
    if (stay.isStopped) box(pen, colours.alarm, x + across - 3, y, 3, down);
    if (stay.isFilmed) outline(pen, colours.ink, x - 1, y - 1, across + 2, down + 2, 1.5);
    const name = String(stay.block);
    if (row >= 12 && across >= 7 * name.length + 4) label(pen, name, x + across / 2, y + row / 2, stay.isFilmed ? colours.panel : colours.ink);
  }

  return () => {
    // Nothing here depends on the frame, so playing draws nothing again.
    const width = canvas.clientWidth;
    const wanted = [width, colours.panel, zoom.value, devicePixelRatio].join();
    if (drawn === wanted) return;
    drawn = wanted;
    const length = zoom.value === "near" ? nearby : cycles;
    first = Math.max(0, Math.min((filmed?.start ?? 0) - Math.floor(length / 2), cycles - length));
    pitch = (width - CORES_LEFT - 3) / length;
    const pen = freshPen(canvas, width, Math.ceil(bottom + 16));
    for (let core = 0; core < schedule.cores; core++) {
      box(pen, colours.wash, CORES_LEFT, 3 + core * band, length * pitch, band - gap);
      if (core % Math.ceil(12 / band) === 0) label(pen, `core ${core}`, CORES_LEFT - 5, Math.max(6, 3 + core * band + (band - gap) / 2), colours.muted, "right");
    }
    for (const stay of stays) if (!stay.isFilmed) drawStay(pen, stay);
    for (const stay of stays) if (stay.isFilmed) drawStay(pen, stay);
    label(pen, "cycle", CORES_LEFT - 12, bottom + 8, colours.muted, "right");
    const stride = roundStride(90 / pitch);
    for (let cycle = Math.ceil(first / stride) * stride; (cycle - first) * pitch < width - CORES_LEFT - 36; cycle += stride) {
      const x = CORES_LEFT + (cycle - first) * pitch;
      box(pen, colours.muted, x, bottom - gap, 1, gap + 1);
      label(pen, withCommas(cycle), x, bottom + 8, colours.muted, x < CORES_LEFT + 30 ? "left" : "center");
    }
    for (const draw of legend) draw();
  };
}
