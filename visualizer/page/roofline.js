// How near does the launch come to the machine's limits? Both axes are logarithmic, so memory's limit is a slope and arithmetic's is flat.

import { byId, canvasById } from "./dom.js";
import { box, colours, freshPen, label, legendEntry } from "./paint.js";

/** @import { Pen } from "./paint.js" */
/** @import { Player } from "./player.js" */

const ROOFLINE_AREA = { left: 56, top: 18, height: 140 };

/** The exponents of the powers of two that span some numbers, with one to spare at each end. @param {number[]} numbers */
const octavesAround = (numbers) => [Math.floor(Math.log2(Math.min(...numbers))) - 1, Math.ceil(Math.log2(Math.max(...numbers))) + 1];

/** @param {number} exponent */
const powerOfTwo = (exponent) => (exponent < 0 ? `1/${2 ** -exponent}` : String(2 ** exponent));

/** @param {Pen} pen @param {boolean} isFilled @param {number} x @param {number} y */
function drawLaunchPoint(pen, isFilled, x, y) {
  pen.beginPath();
  pen.arc(x, y, isFilled ? 4 : 5.5, 0, 2 * Math.PI);
  pen.fillStyle = pen.strokeStyle = colours.executing;
  pen.lineWidth = 1.5;
  if (isFilled) pen.fill();
  else pen.stroke();
}

/** @param {Player} player */
export function rooflinePanel(player) {
  const roofline = player.film.data.schedule?.roofline;
  byId("limits").hidden = !roofline;
  if (!roofline) return () => {};
  const { summary, intensity, requestedIntensity, flops, peakFlops, peakBytes } = roofline;
  const canvas = canvasById("roofline");
  byId("roofline-summary").textContent = summary;
  // With no operations or no bytes, a logarithmic axis has no place for the launch.
  canvas.hidden = !intensity;
  if (!intensity) return () => {};
  const legend = [
    legendEntry(byId("roofline-legend"), "by bytes moved", (pen) => drawLaunchPoint(pen, true, 7, 7)),
    legendEntry(byId("roofline-legend"), "by bytes requested", (pen) => drawLaunchPoint(pen, false, 7, 7)),
  ];
  const ridge = peakFlops / peakBytes;
  const [first, last] = octavesAround([intensity, requestedIntensity || intensity, ridge / 8, ridge * 4]);
  const [lowest, highest] = octavesAround([flops, peakFlops, 2 ** (first + 1) * peakBytes]);
  const { left, top, height } = ROOFLINE_AREA;
  let drawn = "";

  return () => {
    const width = canvas.clientWidth;
    const wanted = [width, colours.panel, devicePixelRatio].join();
    if (drawn === wanted) return;
    drawn = wanted;
    const [pen, across] = [freshPen(canvas, width, top + height + 32), width - left - 16];
    const xOf = (/** @type {number} */ ratio) => left + (across * (Math.log2(ratio) - first)) / (last - first);
    const yOf = (/** @type {number} */ rate) => top + (height * (highest - Math.log2(rate))) / (highest - lowest);

    for (let exponent = first; exponent <= last; exponent += Math.ceil((56 * (last - first)) / Math.max(56, across))) {
      box(pen, colours.rule, xOf(2 ** exponent), top, 1, height);
      label(pen, powerOfTwo(exponent), xOf(2 ** exponent), top + height + 9);
    }
    for (let exponent = highest - 1; exponent >= lowest; exponent -= Math.ceil((highest - lowest) / 6)) {
      box(pen, colours.rule, left, yOf(2 ** exponent), across, 1);
      label(pen, powerOfTwo(exponent), left - 6, yOf(2 ** exponent), colours.muted, "right");
    }
    label(pen, "operations a cycle", 0, 7, colours.muted, "left");
    label(pen, "operations a byte", left + across / 2, top + height + 25);

    pen.beginPath();
    for (const ratio of [2 ** first, ridge, 2 ** last]) pen.lineTo(xOf(ratio), yOf(Math.min(peakFlops, ratio * peakBytes)));
    pen.strokeStyle = colours.ink;
    pen.lineWidth = 2;
    pen.stroke();
    label(pen, "arithmetic", left + across, yOf(peakFlops) - 9, colours.ink, "right");
    label(pen, "memory", xOf(ridge / 3) - 16, yOf(peakFlops / 3) - 6, colours.ink, "right");

    drawLaunchPoint(pen, true, xOf(intensity), yOf(flops));
    if (requestedIntensity) drawLaunchPoint(pen, false, xOf(requestedIntensity), yOf(flops));
    for (const draw of legend) draw();
  };
}
