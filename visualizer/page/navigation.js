// How does one get to another view, launch or block? By the controls beside the title.

import { byId, element, selectById, withCommas } from "./dom.js";
import { productOf } from "./overview.js";

/** @import { Place } from "./address.js" */
/** @import { OverviewData } from "./overview.js" */

/** Returns what shows the present place in them.
 * @param {OverviewData} overview @param {(change: Partial<Place>) => void} go */
export function addNavigation({ launches, launchCount }, go) {
  byId("navigation").append(/** @type {HTMLTemplateElement} */ (byId("choosers")).content);
  const [launchChooser, blockChooser] = [selectById("launch"), /** @type {HTMLInputElement} */ (byId("block"))];
  launchChooser.append(...launches.map(({ number, kernel }) => new Option(`${withCommas(number)}: ${kernel}`, String(number))));
  /** A finding can lead to a launch that the overview skips. */
  const skipped = element("option", "");
  launchChooser.append(skipped);

  byId("to-run").addEventListener("click", () => go({ view: "run" }));
  byId("to-block").addEventListener("click", () => go({ view: "block" }));
  launchChooser.addEventListener("change", () => go({ launch: Number(launchChooser.value) }));
  blockChooser.addEventListener("change", () => {
    if (blockChooser.reportValidity() && blockChooser.value) go({ view: "block", launch: Number(launchChooser.value), block: blockChooser.valueAsNumber });
  });

  return (/** @type {Place} */ { view, launch, block }) => {
    const known = launches.find(({ number }) => number === launch);
    const count = known ? productOf(known.blocks) : Infinity;
    byId("to-run").ariaPressed = String(view === "run");
    byId("to-block").ariaPressed = String(view === "block");
    Object.assign(skipped, { hidden: Boolean(known), text: known ? "" : String(launch) });
    launchChooser.value = String(launch);
    Object.assign(blockChooser, known ? { max: count - 1, placeholder: count > 1 && count <= 10_000 ? `0–${count - 1}` : "0" } : { max: "", placeholder: "" });
    if (view === "block" || document.activeElement !== blockChooser) blockChooser.value = String(block ?? "");
    byId("launch-chooser").hidden = launchCount === 1;
    byId("block-chooser").hidden = count === 1 && view === "block";
  };
}
