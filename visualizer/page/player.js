// What is being looked at? The player holds the frame and the selection, and redraws every panel when they change.

import { refreshTooltip } from "./dom.js";

/** @import { Film } from "./film.js" */
/** @typedef {{frame: number, thread: number | null, cell: number | null}} View */
/** A panel sets itself up and returns what draws it. @typedef {(player: Player) => () => void} Panel */

/** It plays the film of a block, or the overview of the run. @template {{last: number, snapshot(frame: number): unknown}} [Played=Film] */
export class Player {
  /** @type {View} */ view = { frame: 0, thread: null, cell: null };
  playing = false;
  framesPerSecond = 8;
  /** @type {(() => void)[]} */ #painters = [];
  /** @type {((view: View) => void)[]} */ #followers = [];
  #closing = new AbortController();
  /** Ends with the player. Whatever listens outside `<main>` and the transport must end with it. */
  signal = this.#closing.signal;
  #drawPending = false;
  #request = 0;

  /** @param {Played} film */
  constructor(film) {
    this.film = film;
    this.snapshot = this.#snapshotOf(0);
  }

  /** @param {(player: Player<Played>) => () => void} panel */
  add(panel) {
    this.#painters.push(panel(this));
  }

  /** @param {(view: View) => void} callback Called whenever the frame or the selection changes. */
  onMove(callback) {
    this.#followers.push(callback);
  }

  /** Disconnects an observer when the player closes. @template {{disconnect(): void}} Observer @param {Observer} observer */
  own(observer) {
    this.signal.addEventListener("abort", () => observer.disconnect());
    return observer;
  }

  /** Stops for good, so that another player can have the page. */
  close() {
    this.pause();
    this.#closing.abort();
  }

  /** Pauses, and looks elsewhere. @param {Partial<View>} change */
  show(change) {
    this.pause();
    this.#move(change);
  }

  play() {
    if (this.view.frame === this.film.last) this.#move({ frame: 0 });
    this.playing = true;
    let [before, owed] = [performance.now(), 1];
    const tick = () => {
      // The cap keeps the film from leaping ahead after the tab was hidden.
      const now = performance.now();
      owed += (Math.min(now - before, 250) / 1000) * this.framesPerSecond;
      before = now;
      if (owed >= 1) this.#move({ frame: this.view.frame + Math.floor(owed) });
      owed %= 1;
      if (this.view.frame === this.film.last) this.pause();
      else this.#request = requestAnimationFrame(tick);
    };
    tick();
  }

  pause() {
    cancelAnimationFrame(this.#request);
    this.playing = false;
    this.redraw();
  }

  /** Draws once, after the current event has made all its changes. */
  redraw() {
    if (this.#drawPending) return;
    this.#drawPending = true;
    queueMicrotask(() => {
      this.#drawPending = false;
      if (this.signal.aborted) return;
      for (const paint of this.#painters) paint();
      refreshTooltip();
    });
  }

  /** @param {number} frame */
  #snapshotOf(frame) {
    return /** @type {ReturnType<Played["snapshot"]>} */ (this.film.snapshot(frame));
  }

  /** @param {Partial<View>} change */
  #move(change) {
    const frame = Math.max(0, Math.min(this.film.last, change.frame ?? this.view.frame));
    if (frame !== this.view.frame) this.snapshot = this.#snapshotOf(frame);
    this.view = { ...this.view, ...change, frame };
    for (const follow of this.#followers) follow(this.view);
    this.redraw();
  }
}
