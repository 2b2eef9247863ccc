// The view of the whole run: its arrays, a map of the launch's blocks, and a list of its launches.

import { transport } from "./controls.js";
import { byId, counted, element, reveal, withCommas } from "./dom.js";
import { galleryPanel } from "./gallery.js";
import { gridPanel } from "./grid.js";
import { nameLaunch, productOf } from "./overview.js";

/** @import { Blocks } from "./blocks.js" */
/** @import { Overview } from "./overview.js" */
/** @import { Player } from "./player.js" */
/**
 * @typedef {{names: string[], fullShape: number[], indices: number[]}} WantedElement
 *   An element of the array that a kernel has under any of these names.
 * @typedef {object} RunView What its panels share.
 * @property {Player<Overview>} player
 * @property {Blocks} blocks
 * @property {string} style How to draw the arrays.
 * @property {number} [pointedBlock] The block under the pointer, in the map.
 * @property {() => number} height What the window has left for the arrays.
 * @property {(launch: number, block: number, element?: WantedElement) => void} open
 * @property {(sentence: string) => void} tell
 */

/** @param {Omit<RunView, "height">} parts */
export function showRun(parts) {
  const view = { ...parts, height: () => innerHeight - (byId("gallery").getBoundingClientRect().top + scrollY) - 20 };
  for (const panel of [runControlsPanel, galleryPanel, gridPanel, launchesPanel]) view.player.add(() => panel(view));
  addEventListener("resize", () => view.player.redraw(), { signal: view.player.signal });
}

/** @param {RunView} view */
function runControlsPanel({ player, blocks }) {
  const overview = player.film;
  const { frames, launches, launchCount } = overview.data;
  /** @param {number} frame */
  const describe = (frame) => {
    const [[, , done, barriers], launch] = [frames[frame], overview.launchAt(frame)];
    const where = [...(launchCount > 1 ? [`launch ${withCommas(launch.number)}`] : []), ...(barriers > 0 ? [`round ${withCommas(barriers + 1)}`] : [])];
    return [...where, `${withCommas(done)} of ${counted(productOf(launch.blocks), "block")}`].join(", ");
  };
  // A steady width keeps the scrubber from moving under the pointer.
  const width = Math.max(...launches.map(({ lastFrame }) => describe(lastFrame).length));
  const flagged = blocks.withFindings.map((id) => overview.frameOf(...id)).filter((frame) => frame >= 0);
  return transport(player, flagged, (frame) => describe(frame).padStart(width), {});
}

/** @param {RunView} view */
function launchesPanel({ player, blocks }) {
  const overview = player.film;
  const { launches, arrays, notices } = overview.data;
  const buttons = launches.map((launch) => {
    const given = launch.parameters.map(([, array]) => arrays[array].name).join(", ");
    const hasFinding = blocks.withFindings.some(([number]) => number === launch.number);
    const button = element("button", hasFinding ? "faulty" : "", element("span", "", withCommas(launch.number)), element("code", "", `${nameLaunch(launch)}(${given})`));
    button.addEventListener("click", () => player.show({ frame: launch.lastFrame }));
    return button;
  });
  byId("launches").append(...buttons);
  byId("run-notice").textContent = notices.join("\n");
  byId("run-notice").hidden = notices.length === 0;
  return () => {
    const current = buttons[overview.data.frames[player.view.frame][0]];
    if (current.ariaCurrent === "true") return;
    for (const button of buttons) button.ariaCurrent = String(button === current);
    reveal(byId("launches"), current);
  };
}
