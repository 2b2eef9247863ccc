// Small helpers for the document. Users' text only ever enters it as text nodes, never as markup.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/** @param {string} id */
export const selectById = (id) => /** @type {HTMLSelectElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Changes an element only where it differs, which spares the browser a layout.
 * @param {Element} target @param {string} text @param {string} className */
export function update(target, text, className = "") {
  if (target.textContent !== text) target.textContent = text;
  if (target.className !== className) target.className = className;
}

/** Scrolls `box`, and nothing around it, until `row` shows.
 * @param {HTMLElement} box @param {HTMLElement} row @param {number} covered The height of what sticks to its top. */
export function reveal(box, row, covered = 0) {
  const top = row.offsetTop - box.scrollTop;
  if (top < covered || top + row.offsetHeight > box.clientHeight) box.scrollTop = row.offsetTop - (box.clientHeight + covered - row.offsetHeight) / 2;
}

/** What the pointer rests on. @type {{target: HTMLElement, event: PointerEvent, describe: (event: PointerEvent) => string} | null} */
let pointedAt = null;

/** Asks again what is under the pointer, which may have changed though the pointer has not moved. */
export function refreshTooltip() {
  const tooltip = byId("tooltip");
  if (pointedAt?.target.getClientRects().length === 0) pointedAt = null;
  tooltip.textContent = pointedAt?.describe(pointedAt.event) ?? "";
  tooltip.hidden = !tooltip.textContent;
  if (!pointedAt) return;
  const { clientX, clientY } = pointedAt.event;
  const fitsBelow = clientY + 16 + tooltip.offsetHeight <= innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${fitsBelow ? clientY + 16 : clientY - 8 - tooltip.offsetHeight}px`;
}

/** Shows what `describe` says beside the pointer, unless that is nothing.
 * @param {HTMLElement} target @param {(event: PointerEvent) => string} describe */
export function addTooltip(target, describe) {
  target.addEventListener("pointermove", (event) => {
    pointedAt = { target, event, describe };
    refreshTooltip();
  });
  target.addEventListener("pointerleave", () => {
    pointedAt = null;
    refreshTooltip();
  });
}

/**
 * Gives the things drawn on a canvas a tooltip and a click.
 * @template Thing
 * @param {HTMLCanvasElement} canvas
 * @param {(x: number, y: number) => Thing | undefined} find
 * @param {(thing: Thing) => string} describe
 * @param {(thing: Thing) => void} [choose]
 */
export function makePointable(canvas, find, describe, choose) {
  addTooltip(canvas, (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    const thing = find(event.clientX - left, event.clientY - top);
    return thing === undefined ? "" : describe(thing);
  });
  canvas.addEventListener("click", (event) => {
    const thing = find(event.offsetX, event.offsetY);
    if (thing !== undefined) choose?.(thing);
  });
}

/** @param {number} number */
export const withCommas = (number) => number.toLocaleString("en-US");

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${withCommas(number)} ${noun}${number === 1 ? "" : "s"}`;
