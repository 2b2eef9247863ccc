// What do the arrays hold, and which elements did this step touch?

import { WAS_READ, WAS_WRITTEN, drawBars, drawHeatmap } from "./charts.js";
import { costsOfCell } from "./costs.js";
import { byId, counted, element, makePointable, reveal, selectById } from "./dom.js";
import { READ, holds } from "./film.js";
import { drawAccess, drawUnwritten, legendEntry } from "./paint.js";
import { formatValue } from "./values.js";

/** @import { Locator } from "./charts.js" */
/** @import { Player } from "./player.js" */

/** Beyond this many elements, bars would be much thinner than a pixel. */
const MOST_BARS = 2048;
const [LOWEST_CHART, FIGURE_GAP] = [72, 6];

/** Where the panel has a height of its own, the charts shrink or grow to share it.
 * @param {{holder: HTMLElement, caption: HTMLElement, wanted: number}[]} figures */
function fittingHeights(figures) {
  const panel = byId("arrays");
  if (getComputedStyle(panel).overflowY === "visible") return figures.map(({ wanted }) => wanted);
  const tops = figures.map(({ holder }) => holder.offsetTop);
  const rows = [...new Set(tops)].map((top) => figures.filter((_, index) => tops[index] === top));
  const captions = rows.reduce((sum, row) => sum + Math.max(...row.map(({ caption }) => caption.offsetHeight)) + FIGURE_GAP, 0);
  const wanted = rows.map((row) => Math.max(...row.map((figure) => figure.wanted)));
  const heightAt = (/** @type {number} */ height, /** @type {number} */ scale) => Math.max(LOWEST_CHART, Math.floor(height * scale));
  let scale = 1.7;
  while (scale > 0.1 && wanted.reduce((sum, height) => sum + heightAt(height, scale), captions) > panel.clientHeight) scale -= 0.02;
  return figures.map((figure) => heightAt(figure.wanted, scale));
}

/** @param {Player} player */
export function memoryPanel(player) {
  const { film } = player;
  const { arrays } = film.data;
  const style = selectById("style");
  style.value = film.data.style;
  style.addEventListener("change", () => player.redraw());
  const legend = [false, true].map((writes) =>
    legendEntry(byId("memory-legend"), writes ? "written" : "read", (pen) => drawAccess(pen, writes, 7, 7, 5)),
  );
  if (film.writtenFrom.some((frame) => frame > 0)) legend.push(legendEntry(byId("memory-legend"), "unwritten", (pen) => drawUnwritten(pen, 1, 1, 12, 12)));
  if (arrays.length === 0) byId("arrays").append(element("p", "hint", "This kernel has no arrays."));

  const { reads, writes } = film.totals;
  const totals = reads.map((count, cell) => count + writes[cell]);
  
  const figures = arrays.map((array) => {
    const canvas = element("canvas", "");
    const isWhole = String(array.shape) === String(array.fullShape);
    const part = isWhole ? "" : `showing [${array.origin.map((first, axis) => `${first}:${first + array.shape[axis]}`).join(", ")}]`;
    const alias = array.aliasOf === null ? "" : `shares memory with ${arrays[array.aliasOf].name}`;
    const remarks = [part, alias].filter(Boolean).flatMap((text) => [" ", element("span", "remark", text)]);
    const caption = element("figcaption", "", element("b", "", array.name), `${array.space} ${array.type}[${array.fullShape.join(", ")}]`, ...remarks);
    const small = arrays.length > 1 && (array.length <= 8 || (array.shape.length === 2 && array.shape[1] <= 64));
    const holder = byId("arrays").appendChild(element("figure", small ? "small" : "", caption, canvas));
    const hottest = totals.subarray(array.start, array.start + array.length).reduce((most, count) => Math.max(most, count), 1);
    const wanted = array.shape.length > 1 ? 320 : array.length <= 2 ? 70 : arrays.length === 1 ? 290 : 150;
    const figure = { array, holder, caption, canvas, hottest, wanted, locate: /** @type {Locator} */ (() => -1) };
    makePointable(
      canvas,
      (x, y) => (figure.locate(x, y) < 0 ? undefined : array.start + figure.locate(x, y)),
      (cell) =>
        [
          player.snapshot.equation(cell),
          `${counted(reads[cell], "read")} and ${counted(writes[cell], "write")} in all`,
          ...costsOfCell(film, cell),
        ].join("\n"),
      (cell) => player.show({ cell }),
    );
    return figure;
  });

  /** @type {number | null} */
  let followed = null;

  return () => {
    const { frame, cell: chosen } = player.view;
    const marks = new Uint8Array(film.cells);
    const { cell, kind } = film.accesses[frame];
    cell.forEach((touched, at) => (marks[touched] |= kind[at] === READ ? WAS_READ : WAS_WRITTEN));
    const widths = figures.map(({ canvas }) => canvas.clientWidth);
    const heights = fittingHeights(figures);
    figures.forEach((figure, index) => {
      const { array, canvas, hottest } = figure;
      const end = array.start + array.length;
      const chart = {
        canvas,
        height: heights[index],
        origin: array.origin,
        width: widths[index],
        values: player.snapshot.values(array),
        range: film.ranges[index],
        marks: marks.subarray(array.start, end),
        chosen: chosen !== null && holds(array, chosen) ? chosen - array.start : -1,
        format: (/** @type {number} */ value) => formatValue(value, array.type, 3),
      };
      const isUnwritten = (/** @type {number} */ at) => player.snapshot.isUnwritten(array.start + at);
      if (style.value === "counts") {
        const values = totals.subarray(array.start, end);
        figure.locate = drawHeatmap({ ...chart, values, range: { low: 0, high: hottest }, format: String }, array.shape, true);
      } else if (style.value === "bars" || (style.value === "auto" && array.shape.length === 1 && array.length <= MOST_BARS)) {
        figure.locate = drawBars({ ...chart, isUnwritten });
      } else {
        figure.locate = drawHeatmap({ ...chart, isUnwritten }, array.shape, false);
      }
    });
    if (chosen !== followed) for (const { array, holder } of figures) if (chosen !== null && holds(array, chosen)) reveal(byId("arrays"), holder);
    followed = chosen;
    for (const draw of legend) draw();
  };
}
