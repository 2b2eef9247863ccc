// What do the whole arrays look like at this point of the run, and which block wrote each cell?

import { byId, element, makePointable, selectById, update, withCommas } from "./dom.js";
import { BY_HOST, BY_NOBODY, nameBlock } from "./overview.js";
import { VALUE_RAMP, box, colours, drawUnwritten, legendEntry, outline } from "./paint.js";
import { cellSize, cssColour, drawMosaic, drawVector, makeMosaic } from "./pictures.js";
import { formatValue } from "./values.js";

/** @import { Locator } from "./charts.js" */
/** @import { RunArray } from "./overview.js" */
/** @import { Mosaic } from "./pictures.js" */
/** @import { RunView } from "./run.js" */

const VALUE_CHANNELS = VALUE_RAMP.map((shade) => shade.slice(4, -1).split(",").map(Number));
/** Seven of Okabe and Ito's colours. With a prime count, neighbours differ in most grids. */
const BLOCK_CHANNELS = [[0, 114, 178], [230, 159, 0], [0, 158, 115], [204, 121, 167], [86, 180, 233], [213, 94, 0], [240, 228, 66]];
const GREY_CHANNELS = [140, 150, 165];
const [SOLID, PALE] = [255, 100];
/** Greyed, so that a dark shade also fades on a dark page. @param {number[]} channels */
const paled = (channels) => [...channels.map((channel, index) => (channel + GREY_CHANNELS[index]) >> 1), PALE];
/** What a figure takes beside its canvas, and the space between two figures, as in overview.css. */
const [CAPTION_HEIGHT, GALLERY_GAP] = [48, 20];

/** @param {RunView} view */
export function galleryPanel(view) {
  const { player, blocks } = view;
  const overview = player.film;
  const { arrays, launches } = overview.data;
  const { updates } = overview;
  const colouring = selectById("colouring");
  colouring.addEventListener("change", () => player.redraw());
  const legend = [
    legendEntry(byId("gallery-legend"), "just written", (pen) => outline(pen, colours.write, 2, 2, 10, 10)),
    legendEntry(byId("gallery-legend"), "yet to be written", (pen) => box(pen, cssColour(paled(VALUE_CHANNELS[0])), 1, 1, 12, 12)),
    legendEntry(byId("gallery-legend"), "unwritten", (pen) => drawUnwritten(pen, 1, 1, 12, 12)),
  ];
  if (arrays.length === 0) byId("gallery").append(element("p", "hint", "These kernels have no global arrays."));

  let upcoming = overview.upcoming(0);
  /** The block that last wrote a cell, or else the one that will in this launch. @param {number} cell */
  const writerOf = (cell) => {
    const hasWritten = overview.author(player.snapshot[cell]) >= 0;
    const found = hasWritten ? player.snapshot[cell] : upcoming[cell];
    return found < 0 ? undefined : { launch: updates.launch[found], block: updates.block[found], hasWritten };
  };
  /** @param {RunArray} array @param {number} cell */
  const describe = (array, cell) => {
    const [latest, writer] = [player.snapshot[array.start + cell], writerOf(array.start + cell)];
    const lines = [overview.equation(array, cell, latest)];
    if (overview.author(latest) === BY_HOST) lines.push("from the host");
    if (writer) {
      const name = nameBlock(launches.find(({ number }) => number === writer.launch), writer.block);
      const launch = overview.data.launchCount > 1 ? ` of launch ${withCommas(writer.launch)}` : "";
      lines.push(`${writer.hasWritten ? "written" : "to be written"} by ${name}${launch}`);
      if (blocks.canShow(writer.launch, writer.block)) lines.push("click for that block's steps");
    }
    return lines.join("\n");
  };

  const figures = arrays.map((array, index) => {
    const [canvas, role] = [element("canvas", ""), element("span", "")];
    Object.assign(canvas, { role: "img", ariaLabel: `The elements of ${array.name}` });
    const format = (/** @type {number} */ value) => formatValue(value, array.type, 3);
    const scale = element("span", "scale", format(array.range[0]), element("i", ""), format(array.range[1]));
    scale.style.setProperty("--ramp", `linear-gradient(to right, ${VALUE_RAMP.join()})`);
    const sampling = array.steps.some((step) => step > 1) ? ` at [${array.steps.map((step) => (step > 1 ? `::${step}` : ":")).join(", ")}]` : "";
    const type = element("span", "", `${array.type}[${array.fullShape.join(", ")}]${sampling}`);
    const holder = element("figure", "", element("figcaption", "", element("p", "", element("b", "", array.name), role), element("p", "", type, scale)), canvas);
    byId("gallery").append(holder);
    const isVector = view.style === "bars" || (view.style === "auto" && array.shape.length === 1);
    const figure = { array, index, holder, canvas, role, scale, format, mosaic: isVector ? undefined : makeMosaic(array), locate: /** @type {Locator} */ (() => -1) };
    makePointable(
      canvas,
      (x, y) => (figure.locate(x, y) < 0 || player.view.frame < array.firstFrame ? undefined : figure.locate(x, y)),
      (cell) => describe(array, cell),
      (cell) => {
        const writer = writerOf(array.start + cell);
        if (!writer) return view.tell("No block has written that element.");
        const parameters = launches.find(({ number }) => number === writer.launch)?.parameters ?? [];
        const names = parameters.filter(([, given]) => given === index).map(([name]) => name);
        view.open(writer.launch, writer.block, { names, fullShape: array.fullShape, indices: overview.indices(array, cell) });
      },
    );
    return figure;
  });

  return () => {
    const { frame } = player.view;
    const [launch, latest, byBlock] = [overview.launchAt(frame), player.snapshot, colouring.value === "blocks"];
    const [first, end] = view.pointedBlock === undefined ? overview.data.frames[frame].slice(1, 3) : [view.pointedBlock, view.pointedBlock + 1];
    upcoming = overview.upcoming(frame);
    const room = share(figures.map(({ mosaic }) => mosaic), byId("gallery").clientWidth, view.height());
    for (const figure of figures) {
      const { array, mosaic, format, canvas } = figure;
      const names = launch.parameters.filter(([, given]) => given === figure.index).map(([name]) => name);
      const isKnown = frame >= array.firstFrame;
      const passed = names.length === 0 ? "not in this launch" : String(names) === array.name ? "" : `as ${names.join(" and ")}`;
      update(figure.role, isKnown ? passed : `from launch ${withCommas(overview.launchAt(array.firstFrame)?.number ?? launch.number)} on`);
      figure.holder.classList.toggle("idle", names.length === 0);
      figure.scale.hidden = byBlock || array.range[0] === array.range[1];
      canvas.style.visibility = isKnown ? "" : "hidden";

      const [low, high] = array.range;
      const value = (/** @type {number} */ cell) => Number(overview.value(array, latest[array.start + cell]));
      /** @param {number} cell */
      const colour = (cell) => {
        const author = overview.author(latest[array.start + cell]);
        if (author === BY_NOBODY) return undefined;
        if (byBlock && author === BY_HOST) return paled(GREY_CHANNELS);
        if (byBlock) return [...BLOCK_CHANNELS[updates.block[latest[array.start + cell]] % BLOCK_CHANNELS.length], author === launch.number ? SOLID : PALE];
        const fraction = Math.max(0, Math.min(1, (value(cell) - low) / (high - low || 1)));
        const channels = VALUE_CHANNELS[Math.round(fraction * (VALUE_CHANNELS.length - 1))] ?? GREY_CHANNELS;
        return author === BY_HOST && upcoming[array.start + cell] >= 0 ? paled(channels) : [...channels, SOLID];
      };
      /** @param {number} found */
      const isMarking = (found) => overview.author(found) === launch.number && updates.block[found] >= first && updates.block[found] < end;
      const isMarked = (/** @type {number} */ cell) => isMarking(latest[array.start + cell]) || (view.pointedBlock !== undefined && isMarking(upcoming[array.start + cell]));
      const painting = { canvas, ...(mosaic ? room.mosaic : room.vector), colour, value, format, isMarked };
      figure.holder.style.maxWidth = `${painting.width}px`;
      figure.locate = mosaic ? drawMosaic(painting, mosaic) : drawVector(painting, array);
      figure.holder.style.flexBasis = mosaic || array.length <= 8 ? "auto" : "100%";
    }
    for (const draw of legend) draw();
  };
}

/** Gives each vector a row, and tiles the rest so that the mosaics are as large as can be.
 * @param {(Mosaic | undefined)[]} all @param {number} width @param {number} height */
function share(all, width, height) {
  const mosaics = all.filter((mosaic) => mosaic !== undefined);
  const vectors = all.length - mosaics.length;
  const vector = { width, height: mosaics.length > 0 ? 90 : Math.floor(Math.max(90, Math.min(240, height / vectors - CAPTION_HEIGHT))) };
  const rest = Math.max(height / 2, height - vectors * (vector.height + CAPTION_HEIGHT));
  const choices = mosaics.map((_, index) => {
    const rows = Math.ceil(mosaics.length / (index + 1));
    const room = { width: Math.floor((width - index * GALLERY_GAP) / (index + 1)) - 1, height: Math.max(120, rest / rows - CAPTION_HEIGHT) };
    const areas = mosaics.map((mosaic) => cellSize(mosaic, room.width, room.height).reduce((area, side) => area * side, mosaic.cellAt.length));
    return { room, area: areas.reduce((sum, area) => sum + area) };
  });
  return { vector, mosaic: choices.reverse().sort((one, other) => other.area - one.area)[0]?.room ?? vector };
}
