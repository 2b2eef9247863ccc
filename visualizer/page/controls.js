// How does one move through the film? By the buttons, the scrubber and the keys.

import { byId, element, selectById, withCommas } from "./dom.js";
import { readColours } from "./paint.js";

/** @import { Player } from "./player.js" */

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 240, 480];
const PLAYING_SECONDS = 30;

/** @param {Player} player */
export function controlsPanel(player) {
  const { film } = player;
  const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
  scrubber.max = String(film.last);
  scrubber.addEventListener("input", () => player.show({ frame: scrubber.valueAsNumber }));

  const speed = selectById("speed");
  speed.append(...SPEEDS.map((rate) => new Option(`${rate} frame${rate > 1 ? "s" : ""}/s`, String(rate))));
  player.framesPerSecond = SPEEDS.find((rate) => rate >= Math.max(4, film.last / PLAYING_SECONDS)) ?? Math.max(...SPEEDS);
  speed.value = String(player.framesPerSecond);
  speed.addEventListener("change", () => (player.framesPerSecond = Number(speed.value)));

  for (const { frame } of film.data.findings.flatMap((finding) => finding.moments)) {
    if (frame === null) continue;
    const flag = element("span", "", "▼");
    flag.style.left = `${(100 * frame) / Math.max(1, film.last)}%`;
    byId("flags").append(flag);
  }

  /** @param {number} frames */
  const step = (frames) => player.show({ frame: player.view.frame + frames });
  const playOrPause = () => (player.playing ? player.pause() : player.play());
  const toggleTheme = followTheme(player);
  const restart = () => player.show({ frame: 0 });
  const buttons = { restart, back: () => step(-1), play: playOrPause, forward: () => step(1), theme: toggleTheme };
  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action, { signal: player.signal });

  listenToKeys(player.signal, {
    " ": playOrPause,
    arrowleft: (shift) => step(shift ? -10 : -1),
    arrowright: (shift) => step(shift ? 10 : 1),
    home: restart,
    end: () => player.show({ frame: film.last }),
    "+": () => choose(speed, speed.selectedIndex + 1),
    "=": () => choose(speed, speed.selectedIndex + 1),
    "-": () => choose(speed, speed.selectedIndex - 1),
    m: () => cycle(selectById("style")),
    r: () => cycle(selectById("rows")),
    z: () => cycle(selectById("zoom")),
    t: toggleTheme,
    escape: () => player.show({ thread: null, cell: null }),
  });

  // The first panels take the height that the header leaves.
  const header = /** @type {HTMLElement} */ (scrubber.closest("header"));
  player.own(new ResizeObserver(() => document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`))).observe(header);

  const total = withCommas(film.data.steps[film.last]);
  return () => {
    scrubber.value = String(player.view.frame);
    byId("position").textContent = `step ${withCommas(film.data.steps[player.view.frame]).padStart(total.length)} of ${total}`;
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

/** The choice outlasts a player. */
let flipped = false;

/** Follows VS Code's theme inside a webview and the system's elsewhere. Returns what flips it. @param {Player} player */
function followTheme(player) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const editor = document.body.dataset.vscodeThemeKind;
    const dark = editor ? !editor.endsWith("light") : system.matches;
    document.documentElement.dataset.theme = dark === flipped ? "light" : "dark";
    readColours();
    player.redraw();
  };
  system.addEventListener("change", apply, { signal: player.signal });
  player.own(new MutationObserver(apply)).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
  apply();
  return () => {
    flipped = !flipped;
    apply();
  };
}
