// Which blocks of the launch have had their turn? A map has them as the grid does, with a row of them folded.

import { byId, canvasById, counted, makePointable, update, withCommas } from "./dom.js";
import { nameBlock, productOf } from "./overview.js";
import { box, colours, freshPen, label, legendEntry } from "./paint.js";

/** @import { Pen } from "./paint.js" */
/** @import { RunView } from "./run.js" */

const [LARGEST_BLOCK, MAP_HEIGHT] = [44, 224];

/** @param {Pen} pen @param {number} x @param {number} y @param {number} size */
const drawHeld = (pen, x, y, size) => box(pen, colours.ink, x - size / 2, y - size / 2, size, size);

/** @param {Pen} pen @param {number} x @param {number} y @param {number} radius */
function drawFinding(pen, x, y, radius) {
  pen.beginPath();
  for (const [across, down] of [[-1, -0.8], [1, -0.8], [0, 1]]) pen.lineTo(x + across * radius, y + down * radius);
  pen.closePath();
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [colours.alarm, colours.panel, 2.5];
  pen.stroke();
  pen.fill();
}

/** @param {RunView} view */
export function gridPanel(view) {
  const { player, blocks } = view;
  const overview = player.film;
  const canvas = canvasById("grid");
  /** @param {string} name @param {(pen: Pen) => void} drawSign */
  const entry = (name, drawSign) => ({ draw: legendEntry(byId("grid-legend"), name, drawSign), item: /** @type {HTMLElement} */ (byId("grid-legend").lastChild) });
  const legend = {
    done: entry("done", (pen) => box(pen, colours["bar-low"], 1, 1, 12, 12)),
    latest: entry("just ran", (pen) => box(pen, colours.write, 1, 1, 12, 12)),
    due: entry("to come", (pen) => box(pen, colours.wash, 1, 1, 12, 12)),
    held: entry("in this page", (pen) => drawHeld(pen, 7, 7, 4)),
    finding: entry("finding", (pen) => drawFinding(pen, 7, 7, 5)),
  };
  const launch = () => overview.launchAt(player.view.frame);
  const withFindings = () => blocks.withFindings.filter(([number]) => number === launch().number).map(([, block]) => block);

  let locate = /** @type {(x: number, y: number) => number | undefined} */ (() => undefined);
  /** @param {number} block */
  const describe = (block) =>
    [
      nameBlock(launch(), block) + (productOf(launch().blocks) > launch().blocks[0] ? `, number ${block}` : ""),
      ...(withFindings().includes(block) ? ["has a finding"] : []),
      blocks.canShow(launch().number, block) ? "click for its steps" : "not in this page",
    ].join("\n");
  makePointable(canvas, (x, y) => locate(x, y), describe, (block) => view.open(launch().number, block));
  /** @param {number | undefined} block */
  const pointAt = (block) => {
    if (block !== view.pointedBlock) player.redraw();
    view.pointedBlock = block;
  };
  canvas.addEventListener("pointermove", (event) => pointAt(locate(event.offsetX, event.offsetY)));
  canvas.addEventListener("pointerleave", () => pointAt(undefined));

  return () => {
    const [, first, end] = overview.data.frames[player.view.frame];
    const [count, width] = [productOf(launch().blocks), canvas.clientWidth];
    const isRow = launch().blocks.includes(count);
    const columns = isRow ? Math.min(count, Math.max(8, 2 ** Math.ceil(Math.log2(Math.sqrt(count))))) : launch().blocks[0];
    const rows = Math.ceil(count / columns);
    const size = Math.min(LARGEST_BLOCK, width / columns, MAP_HEIGHT / rows);
    const [wide, high] = [columns, rows].map((length) => Math.max(size, Math.min(LARGEST_BLOCK, 64 / length)));
    const pen = freshPen(canvas, width, Math.ceil(rows * high));
    /** Blocks that follow each other make at most three rectangles. @param {string} colour @param {number} from @param {number} to */
    const fill = (colour, from, to) => {
      for (let block = from; block < to; ) {
        const column = block % columns;
        const [across, down] = [Math.min(columns - column, to - block), column === 0 ? Math.max(1, Math.floor((to - block) / columns)) : 1];
        box(pen, colour, column * wide, Math.floor(block / columns) * high, Math.max(1, across * wide), Math.max(1, down * high));
        block += across * down;
      }
    };
    fill(colours.wash, end, count);
    fill(colours["bar-low"], 0, first);
    fill(colours.write, first, end);
    if (view.pointedBlock !== undefined && view.pointedBlock < count) fill(colours.executing, view.pointedBlock, view.pointedBlock + 1);
    const line = size >= 12 ? 2 : 1;
    for (let column = 1; column <= columns && wide >= 4; column++) box(pen, colours.panel, Math.round(column * wide) - line, 0, line, rows * high);
    for (let row = 1; row <= rows && high >= 4; row++) box(pen, colours.panel, 0, Math.round(row * high) - line, columns * wide, line);

    /** @param {number} block @returns {[number, number]} */
    const middle = (block) => [((block % columns) + 0.5) * wide - line / 2, (Math.floor(block / columns) + 0.5) * high - line / 2];
    const [held, faulty] = [blocks.heldOf(launch().number), withFindings()];
    const lacksSome = held.length < count && !blocks.host.isPresent;
    for (let block = 0; block < count && size >= 28 && !lacksSome; block++) {
      const isBright = (block >= first && block < end) || block === view.pointedBlock;
      if (!faulty.includes(block)) label(pen, String(block), ...middle(block), isBright ? colours.panel : colours.ink);
    }
    for (const block of lacksSome ? held : []) drawHeld(pen, ...middle(block), Math.max(1, Math.min(4, size / 4)));
    for (const block of faulty) drawFinding(pen, ...middle(block), Math.max(4, Math.min(8, size / 3)));
    locate = (x, y) => {
      const block = Math.floor(y / high) * columns + Math.floor(x / wide);
      return x >= 0 && x < columns * wide && block >= 0 && block < count ? block : undefined;
    };

    [legend.held.item.hidden, legend.finding.item.hidden] = [!lacksSome, faulty.length === 0];
    for (const { draw } of Object.values(legend)) draw();
    const threads = counted(productOf(launch().threads), "thread");
    update(byId("grid-summary"), `${counted(count, "block")} of ${threads}${lacksSome ? `; this page holds ${withCommas(held.length)}` : ""}`, "hint");
  };
}
