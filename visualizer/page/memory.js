// What do the arrays hold, and which elements did this step touch?

import { WAS_READ, WAS_WRITTEN, drawBars, drawHeatmap } from "./charts.js";
import { costsOfCell } from "./costs.js";
import { byId, counted, element, makePointable, selectById } from "./dom.js";
import { READ, holds } from "./film.js";
import { drawAccess, legendEntry } from "./paint.js";
import { formatValue } from "./values.js";

/** @import { Locator } from "./charts.js" */
/** @import { Player } from "./player.js" */

/** Beyond this many elements, bars would be much thinner than a pixel. */
const MOST_BARS = 2048;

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
  if (arrays.length === 0) byId("arrays").append(element("p", "hint", "This kernel has no arrays."));

  const { reads, writes } = film.totals;
  const totals = reads.map((count, cell) => count + writes[cell]);
  const wide = arrays.filter((array) => array.shape.length === 1 && array.length > 8).length;
  const figures = arrays.map((array) => {
    const canvas = element("canvas", "");
    const isWhole = String(array.shape) === String(array.fullShape);
    const part = isWhole ? "" : `showing [${array.origin.map((first, axis) => `${first}:${first + array.shape[axis]}`).join(", ")}]`;
    const caption = element("figcaption", "", element("b", "", array.name), `${array.space} ${array.type}[${array.fullShape.join(", ")}] `, element("span", "", part));
    const small = arrays.length > 1 && (array.length <= 8 || (array.shape.length > 1 && array.shape[array.shape.length - 1] <= 64));
    byId("arrays").append(element("figure", small ? "small" : "", caption, canvas));
    const hottest = totals.subarray(array.start, array.start + array.length).reduce((most, count) => Math.max(most, count), 1);
    const height = arrays.length === 1 ? 290 : array.length <= 2 ? 70 : array.length <= 8 ? 130 : small ? 200 : Math.max(110, 270 / wide);
    const figure = { array, canvas, hottest, height, locate: /** @type {Locator} */ (() => -1) };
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

  return () => {
    const { frame, cell: chosen } = player.view;
    const marks = new Uint8Array(film.cells);
    const { cell, kind } = film.accesses[frame];
    cell.forEach((touched, at) => (marks[touched] |= kind[at] === READ ? WAS_READ : WAS_WRITTEN));
    const widths = figures.map(({ canvas }) => canvas.clientWidth);
    figures.forEach((figure, index) => {
      const { array, canvas, height, hottest } = figure;
      const end = array.start + array.length;
      const chart = {
        canvas,
        height,
        origin: array.origin,
        width: widths[index],
        values: player.snapshot.values(array),
        range: film.ranges[index],
        marks: marks.subarray(array.start, end),
        chosen: chosen !== null && holds(array, chosen) ? chosen - array.start : -1,
        format: (/** @type {number} */ value) => formatValue(value, array.type, 3),
      };
      if (style.value === "counts") {
        const values = totals.subarray(array.start, end);
        figure.locate = drawHeatmap({ ...chart, values, range: { low: 0, high: hottest }, format: String }, array.shape, true);
      } else if (style.value === "bars" || (style.value === "auto" && array.shape.length === 1 && array.length <= MOST_BARS)) {
        figure.locate = drawBars(chart);
      } else {
        figure.locate = drawHeatmap(chart, array.shape, false);
      }
    });
    for (const draw of legend) draw();
  };
}
