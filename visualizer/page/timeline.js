// When do warps split, rejoin and wait? Time runs to the right, and each lane is a row.
//
// The whole run is painted once, a pixel for each frame and thread, and stretched to fit.

import { byId, canvasById, element, makePointable, selectById, withCommas } from "./dom.js";
import { STATE_NAMES } from "./film.js";
import { box, colours, freshPen, label, legendEntry, outline, stateColour } from "./paint.js";

/** @import { Film } from "./film.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Player } from "./player.js" */

const NEARBY_FRAMES = 64;
/** Browsers refuse much wider canvases. */
const WIDEST_PICTURE = 8192;
const [AXIS_LEFT, AXIS_TOP] = [56, 12];

/** @param {Film} film */
function paintRun(film) {
  const picture = element("canvas", "");
  [picture.width, picture.height] = [Math.min(film.last + 1, WIDEST_PICTURE), film.threads];
  const image = new ImageData(picture.width, picture.height);
  const pixels = new DataView(image.data.buffer);
  const palette = STATE_NAMES.map((_, state) => parseInt(`${stateColour(state).slice(1)}ff`, 16));
  for (let x = 0; x < picture.width; x++) {
    const frame = Math.floor((x * (film.last + 1)) / picture.width);
    for (let thread = 0; thread < film.threads; thread++) pixels.setUint32(4 * (thread * picture.width + x), palette[film.state(frame, thread)]);
  }
  picture.getContext("2d")?.putImageData(image, 0, 0);
  return picture;
}

/** A split is a fork that opens to the right, and a reconvergence is one that closes. A rim sets it off from the lanes.
 * @param {Pen} pen @param {boolean} splits @param {number} x @param {number} y @param {number} radius */
function drawFork(pen, splits, x, y, radius) {
  const reach = splits ? radius * 0.6 : -radius * 0.6;
  pen.beginPath();
  for (const [across, down] of [[reach, -radius], [-reach, 0], [reach, radius]]) pen.lineTo(x + across, y + down);
  pen.lineCap = pen.lineJoin = "round";
  for (const [colour, thickness] of /** @type {const} */ ([[colours.panel, 1], [colours.ink, 0.4]])) {
    [pen.strokeStyle, pen.lineWidth] = [colour, Math.max(2.5, radius) * thickness];
    pen.stroke();
  }
}

/** @param {Pen} pen @param {number} x @param {number} y */
function drawBarrierSign(pen, x, y) {
  for (const offset of [-3, 1]) box(pen, colours.waiting, x + offset, y, 2.5, 9);
}

/** @param {Player} player */
export function timelinePanel(player) {
  const { film } = player;
  const { warpSize, steps, splits, reconvergences, barriers } = film.data;
  const [canvas, zoom] = [canvasById("timeline"), selectById("zoom")];
  zoom.hidden = film.last < NEARBY_FRAMES;
  zoom.addEventListener("change", () => player.redraw());
  const legend = [
    legendEntry(byId("timeline-legend"), "a warp splits", (pen) => drawFork(pen, true, 7, 7, 4)),
    legendEntry(byId("timeline-legend"), "reconverges", (pen) => drawFork(pen, false, 7, 7, 4)),
    legendEntry(byId("timeline-legend"), "barrier", (pen) => drawBarrierSign(pen, 7, 2)),
  ];

  const laneHeight = Math.min(8, Math.max(film.threads > 128 ? 160 : 128, Math.min(256, 4 * film.warps)) / film.threads);
  const gap = film.warps <= 16 ? 3 : film.warps <= 64 ? 1 : 0;
  const band = Math.min(warpSize, film.threads) * laneHeight + gap;
  const bottom = AXIS_TOP + film.warps * band;
  let painted = { theme: "", picture: canvas };
  let [first, count, pitch] = [0, 1, 1];

  makePointable(
    canvas,
    (x, y) => {
      const frame = first + Math.floor((x - AXIS_LEFT) / pitch);
      const warp = Math.max(0, Math.floor((y - AXIS_TOP) / band));
      const lane = Math.max(0, Math.floor((y - AXIS_TOP - warp * band - gap) / laneHeight));
      return x < AXIS_LEFT || frame > film.last ? undefined : { frame, thread: Math.min(film.threads - 1, warp * warpSize + lane) };
    },
    ({ frame, thread }) => {
      const warp = Math.floor(thread / warpSize);
      const since = frame > 0 && steps[frame - 1] + 1 < steps[frame] ? ` after step ${withCommas(steps[frame - 1])}` : "";
      return [
        `step ${withCommas(steps[frame])}`,
        `${film.threadName(thread)}: ${STATE_NAMES[film.state(frame, thread)]}`,
        ...(reconvergences[frame].includes(warp) ? [`warp ${warp} reconverges${since}`] : []),
        ...(splits[frame].includes(warp) ? [`warp ${warp} splits${since}`] : []),
      ].join("\n");
    },
    (place) => player.show(place),
  );

  /** @param {Pen} pen @param {number} warp */
  function drawWarp(pen, warp) {
    const { picture } = painted;
    const scale = picture.width / steps.length;
    const [y, lanes] = [AXIS_TOP + warp * band + gap, Math.min(warpSize, film.threads - warp * warpSize)];
    pen.imageSmoothingEnabled = pitch < 1;
    pen.drawImage(picture, first * scale, warp * warpSize, count * scale, lanes, AXIS_LEFT, y, count * pitch, lanes * laneHeight);
    if (laneHeight >= 4) for (let lane = 1; lane < lanes; lane++) box(pen, colours.panel, AXIS_LEFT, y + lane * laneHeight, count * pitch, 1);
    if (warp % Math.ceil(12 / band) === 0) label(pen, `warp ${warp}`, AXIS_LEFT - 5, y + (lanes * laneHeight) / 2, colours.muted, "right");
  }

  return () => {
    const { frame, thread } = player.view;
    const width = canvas.clientWidth;
    if (painted.theme !== colours.panel) painted = { theme: colours.panel, picture: paintRun(film) };
    count = zoom.value === "near" ? Math.min(NEARBY_FRAMES, steps.length) : steps.length;
    first = Math.max(0, Math.min(frame - Math.floor(count / 2), steps.length - count));
    pitch = (width - AXIS_LEFT - 2) / count;
    const pen = freshPen(canvas, width, Math.ceil(bottom + 18));
    /** @param {number} at */
    const middle = (at) => AXIS_LEFT + (at - first + 0.5) * pitch;

    for (let warp = 0; warp < film.warps; warp++) drawWarp(pen, warp);
    const stride = Math.ceil(110 / pitch / 5) * 5;
    for (let at = Math.ceil(first / stride) * stride; at < first + count && middle(at) < width - 24; at += stride) {
      label(pen, withCommas(steps[at]), middle(at), bottom + 11);
    }
    /** Signs that would overlap are left out. @param {(frame: number) => boolean} happens @param {number} room @param {(x: number) => void} draw */
    const sign = (happens, room, draw) => {
      for (let at = first, previous = -Infinity; at < first + count; at++) {
        if (middle(at) - previous < room || !happens(at)) continue;
        previous = middle(at);
        draw(previous);
      }
    };
    sign((at) => barriers[at] > 0, 9, (x) => drawBarrierSign(pen, x, 1));
    // A warp splits at the end of a step, and reconverges at the start of one.
    const radius = Math.max(1.5, Math.min(5, (band - gap) / 2 - 1, Math.max(3, pitch / 2)));
    const [aside, room] = [Math.max(0, pitch / 2 - radius), pitch >= 2 * radius ? 0 : 10 * radius];
    for (let warp = 0; warp < film.warps; warp++) {
      const y = AXIS_TOP + warp * band + gap + (Math.min(warpSize, film.threads - warp * warpSize) * laneHeight) / 2;
      sign((at) => reconvergences[at].includes(warp), room, (x) => drawFork(pen, false, x - aside, y, radius));
      sign((at) => splits[at].includes(warp), room, (x) => drawFork(pen, true, x + aside, y, radius));
    }
    if (thread !== null) {
      const y = AXIS_TOP + Math.floor(thread / warpSize) * band + gap + (thread % warpSize) * laneHeight;
      outline(pen, colours.ink, AXIS_LEFT, y, count * pitch, laneHeight, 1);
    }
    outline(pen, colours.ink, middle(frame) - pitch / 2, AXIS_TOP, pitch, bottom - AXIS_TOP + 2);
    for (const draw of legend) draw();
  };
}
