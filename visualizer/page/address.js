// Where is the reader? The address's fragment says so, as `#view=block&launch=1&block=3&step=12`.

import { standsAlone } from "./host.js";

/** In the view of the whole run, a step is a frame of the launch.
 * @typedef {{view: "run" | "block", launch?: number, block?: number, step?: number}} Place */

/** Browsers refuse to change an address many times a second. */
const ADDRESS_PAUSE_MS = 350;

/** Whatever is not a whole number is ignored. @returns {Place | undefined} */
export function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [launch, block, step] = ["launch", "block", "step"].map((name) => (/^\d{1,15}$/.test(fields.get(name) ?? "") ? Number(fields.get(name)) : undefined));
  if (fields.get("view") === "run") return { view: "run", launch, step };
  return fields.get("view") === "block" || (launch ?? block ?? step) !== undefined ? { view: "block", launch, block, step } : undefined;
}

/** @type {Place | undefined} */
let unsavedPlace;
let addressTimer = 0;

/** @param {Place} place */
const fragmentOf = (place) => `#${Object.entries(place).map((field) => field.join("=")).join("&")}`;

function savePlace() {
  clearTimeout(addressTimer);
  addressTimer = unsavedPlace ? setTimeout(savePlace, ADDRESS_PAUSE_MS) : 0;
  if (unsavedPlace) history.replaceState(null, "", fragmentOf(unsavedPlace));
  unsavedPlace = undefined;
}

/** A frame has no address that anyone sees, and a sandboxed one may not change it. @param {Place} place */
export function replaceAddress(place) {
  if (!standsAlone) return;
  unsavedPlace = place;
  if (!addressTimer) savePlace();
}

/** The browser's Back button returns to the place before. @param {Place} place */
export function pushAddress(place) {
  if (!standsAlone) return;
  savePlace();
  history.pushState(null, "", fragmentOf(place));
}

/** @param {() => void} follow Called when the reader goes back or forth, or edits the address. */
export function onAddressChange(follow) {
  addEventListener("popstate", () => {
    unsavedPlace = undefined;
    follow();
  });
}
