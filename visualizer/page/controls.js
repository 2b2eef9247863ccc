// How does one move through the film? By the buttons, the scrubber and the keys.

import { byId, element, selectById, withCommas } from "./dom.js";

/** @import { Overview } from "./overview.js" */
/** @import { Player } from "./player.js" */

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 240, 480];
const PLAYING_SECONDS = 30;

/** @param {Player} player */
export function controlsPanel(player) {
  const { findings, steps } = player.film.data;
  // The first panels take the height that the header leaves.
  const header = /** @type {HTMLElement} */ (byId("scrubber").closest("header"));
  player.own(new ResizeObserver(() => document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`))).observe(header);

  const flagged = findings.flatMap(({ moments }) => moments.flatMap(({ frame }) => frame ?? []));
  const total = withCommas(steps[player.film.last]);
  return transport(player, flagged, (frame) => `step ${withCommas(steps[frame]).padStart(total.length)} of ${total}`, {
    m: () => cycle(selectById("style")),
    r: () => cycle(selectById("rows")),
    z: () => cycle(selectById("zoom")),
    escape: () => player.show({ thread: null, cell: null }),
  });
}

/**
 * The controls that a block's film and the whole run have in common. Returns what draws them.
 * @param {Player | Player<Overview>} player
 * @param {number[]} flagged The frames of findings.
 * @param {(frame: number) => string} describe
 * @param {Record<string, () => void>} keys What further keys do.
 */
export function transport(player, flagged, describe, keys) {
  const { film } = player;
  const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
  scrubber.max = String(film.last);
  scrubber.addEventListener("input", () => player.show({ frame: scrubber.valueAsNumber }));

  const speed = selectById("speed");
  speed.append(...SPEEDS.map((rate) => new Option(`${rate} frame${rate > 1 ? "s" : ""}/s`, String(rate))));
  player.framesPerSecond = SPEEDS.find((rate) => rate >= Math.max(4, film.last / PLAYING_SECONDS)) ?? Math.max(...SPEEDS);
  speed.value = String(player.framesPerSecond);
  speed.addEventListener("change", () => (player.framesPerSecond = Number(speed.value)));

  for (const frame of flagged) {
    const flag = element("span", "", "▼");
    flag.style.left = `${(100 * frame) / Math.max(1, film.last)}%`;
    byId("flags").append(flag);
  }

  /** @param {number} frames */
  const step = (frames) => player.show({ frame: player.view.frame + frames });
  const playOrPause = () => (player.playing ? player.pause() : player.play());
  const restart = () => player.show({ frame: 0 });
  const buttons = { restart, back: () => step(-1), play: playOrPause, forward: () => step(1) };
  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);

  listenToKeys(player.signal, {
    " ": playOrPause,
    arrowleft: (shift) => step(shift ? -10 : -1),
    arrowright: (shift) => step(shift ? 10 : 1),
    home: restart,
    end: () => player.show({ frame: film.last }),
    "+": () => choose(speed, speed.selectedIndex + 1),
    "=": () => choose(speed, speed.selectedIndex + 1),
    "-": () => choose(speed, speed.selectedIndex - 1),
    t: () => byId("theme").click(),
    ...keys,
  });

  return () => {
    scrubber.value = String(player.view.frame);
    byId("position").textContent = describe(player.view.frame);
    byId("play").setAttribute("aria-pressed", String(player.playing));
  };
}

/** A focused control keeps the keys that work it. @param {KeyboardEvent} event */
function isForControl({ target, key }) {
  if (target instanceof HTMLSelectElement) return [" ", "Home", "End"].includes(key);
  if (target instanceof HTMLInputElement) return target.type !== "range";
  return key === " " && target instanceof Element && target.matches("button, summary");
}

/** @param {AbortSignal} signal @param {Record<string, (shift: boolean) => void>} actions */
function listenToKeys(signal, actions) {
  /** @param {KeyboardEvent} event */
  const act = (event) => {
    const action = actions[event.key.toLowerCase()];
    if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isForControl(event)) return;
    event.preventDefault();
    action(event.shiftKey);
  };
  document.addEventListener("keydown", act, { signal });
}

/** @param {HTMLSelectElement} select @param {number} index */
function choose(select, index) {
  select.selectedIndex = Math.max(0, Math.min(select.length - 1, index));
  select.dispatchEvent(new Event("change"));
}

/** @param {HTMLSelectElement} select */
const cycle = (select) => choose(select, (select.selectedIndex + 1) % select.length);
