// What do colours and shapes mean? Every panel draws with these, so that a thing looks the same everywhere.

import { element } from "./dom.js";
import { EXECUTING, MASKED, WAITING, WAITING_IN_WARP } from "./film.js";

/** @typedef {CanvasRenderingContext2D} Pen */

/** The colours of the current theme, by their names in the style sheet. */
export const colours = {
  panel: "", ink: "", muted: "", rule: "", wash: "", read: "", write: "", alarm: "", "bar-low": "", "bar-high": "",
  executing: "", masked: "", waiting: "", finished: "", warp: "", hatch: "", mono: "",
};

export function readColours() {
  const style = getComputedStyle(document.documentElement);
  for (const name of Object.keys(colours)) Object.assign(colours, { [name]: style.getPropertyValue(`--${name}`).trim() });
}

/** @param {number} state */
export const stateColour = (state) => [colours.executing, colours.masked, colours.waiting, colours.finished, colours.warp][state];

/** Colours evenly spaced along a line through `stops`. @param {string[]} stops */
export function ramp(...stops) {
  return Array.from({ length: 64 }, (_, shade) => {
    const along = (shade / 63) * (stops.length - 1);
    const stop = Math.min(Math.floor(along), stops.length - 2);
    const channels = [1, 3, 5].map((at) => {
      const [from, to] = [stops[stop], stops[stop + 1]].map((hex) => parseInt(hex.slice(at, at + 2), 16));
      return Math.round(from + (to - from) * (along - stop));
    });
    return `rgb(${channels.join()})`;
  });
}

/** Both ramps rise steadily in lightness (after viridis and magma), so they also read in grey. */
export const VALUE_RAMP = ramp("#3b2a66", "#3b528b", "#21918c", "#5ec962", "#f3e65a");
export const COUNT_RAMP = ramp("#2c1a5a", "#721f81", "#b73779", "#f8765c", "#fde2a3");

/** @param {string[]} shades @param {number} fraction */
export const shadeOf = (shades, fraction) => shades[Math.round(Math.min(1, Math.max(0, fraction || 0)) * (shades.length - 1))];

/** Clears a canvas and sizes it for the screen's pixels. @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function freshPen(canvas, width, height) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    [canvas.width, canvas.height] = [across, down];
    canvas.style.height = `${height}px`;
  }
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = `11px ${colours.mono}`;
  pen.textBaseline = "middle";
  return pen;
}

/** @param {Pen} pen @param {string} text @param {number} x @param {number} y @param {string} colour @param {CanvasTextAlign} align */
export function label(pen, text, x, y, colour = colours.muted, align = "center") {
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
export function box(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
export function outline(pen, colour, x, y, width, height, thickness = 2) {
  pen.strokeStyle = colour;
  pen.lineWidth = thickness;
  pen.strokeRect(x, y, width, height);
}

/** @type {{theme: string, pattern: CanvasPattern} | undefined} */
let hatching;

/** Memory that nothing has written is hatched. @param {Pen} pen @param {number} x @param {number} y @param {number} width @param {number} height */
export function drawUnwritten(pen, x, y, width, height) {
  if (hatching?.theme !== colours.panel) {
    const tile = element("canvas", "");
    tile.width = tile.height = 6;
    const tilePen = /** @type {Pen} */ (tile.getContext("2d"));
    box(tilePen, colours.wash, 0, 0, 6, 6);
    for (let at = 0; at < 6; at++) box(tilePen, colours.hatch, at, 5 - at, 1, 1);
    hatching = { theme: colours.panel, pattern: /** @type {CanvasPattern} */ (pen.createPattern(tile, "repeat")) };
  }
  pen.fillStyle = hatching.pattern;
  pen.fillRect(x, y, width, height);
}

/** A full square executes, a hollow one is masked off, two bars wait, and a dash has finished.
 * The bars stand at a barrier, and lie at a warp operation.
 * @param {Pen} pen @param {number} state @param {number} x @param {number} y @param {number} size */
export function drawThread(pen, state, x, y, size) {
  const colour = stateColour(state);
  if (state === EXECUTING) {
    box(pen, colour, x, y, size, size);
  } else if (state === MASKED) {
    outline(pen, colour, x + 1, y + 1, size - 2, size - 2, size > 9 ? 2 : 1);
  } else if (state === WAITING) {
    for (const offset of [0.18, 0.56]) box(pen, colour, x + size * offset, y, size * 0.26, size);
  } else if (state === WAITING_IN_WARP) {
    for (const offset of [0.18, 0.56]) box(pen, colour, x, y + size * offset, size, size * 0.26);
  } else {
    box(pen, colours.masked, x + size * 0.25, y + size / 2 - 1, size / 2, 2);
  }
}

/** A ring is a read and a triangle is a write. @param {Pen} pen @param {boolean} writes @param {number} x @param {number} y @param {number} radius */
export function drawAccess(pen, writes, x, y, radius) {
  pen.beginPath();
  if (writes) {
    for (const [across, down] of [[-1.1, -0.9], [1.1, -0.9], [0, 1.1]]) pen.lineTo(x + across * radius, y + down * radius);
    pen.fillStyle = colours.write;
    pen.fill();
  } else {
    pen.arc(x, y, radius * 0.8, 0, 2 * Math.PI);
    pen.strokeStyle = colours.read;
    pen.lineWidth = Math.max(1, radius / 2.5);
    pen.stroke();
  }
}

/** Adds an entry to a legend, and returns what draws it, with an optional count.
 * @param {HTMLElement} legend @param {string} name @param {(pen: Pen) => void} drawSign */
export function legendEntry(legend, name, drawSign) {
  const [sign, number] = [element("canvas", ""), element("b", "")];
  legend.append(element("li", "", sign, number, name));
  return (count = "") => {
    drawSign(freshPen(sign, 14, 14));
    number.hidden = !count;
    number.textContent = count;
  };
}
