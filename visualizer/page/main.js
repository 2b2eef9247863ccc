// Starts the page, and moves it between the view of the whole run and the steps of its blocks.
// To add a panel to a block's view, give it a section in page.html, a file in ../src/html/mod.rs and a place in the list below.
//
// The files are joined into one module, without their imports, so top-level names must differ between files.

import { onAddressChange, pushAddress, readAddress, replaceAddress } from "./address.js";
import { Blocks } from "./blocks.js";
import { cellPanel } from "./cell.js";
import { controlsPanel } from "./controls.js";
import { coresPanel } from "./cores.js";
import { byId, counted, withCommas } from "./dom.js";
import { exchangePanel } from "./exchange.js";
import { Film } from "./film.js";
import { findingsPanel, showMoment } from "./findings.js";
import { Host } from "./host.js";
import { assemblyPanel, sourcePanel } from "./listings.js";
import { maskPanel } from "./mask.js";
import { memoryPanel } from "./memory.js";
import { addNavigation } from "./navigation.js";
import { Overview, productOf } from "./overview.js";
import { Player } from "./player.js";
import { registersPanel } from "./registers.js";
import { rooflinePanel } from "./roofline.js";
import { showRun } from "./run.js";
import { followTheme } from "./theme.js";
import { timelinePanel } from "./timeline.js";

/** @import { Place } from "./address.js" */
/** @import { RunData } from "./blocks.js" */
/** @import { FilmData } from "./film.js" */
/** @import { WantedElement } from "./run.js" */

const PANELS = [controlsPanel, memoryPanel, cellPanel, maskPanel, exchangePanel, timelinePanel, coresPanel, rooflinePanel, registersPanel, findingsPanel, sourcePanel, assemblyPanel];

/** What panels fill in. Each player gets it afresh. */
const PARTS = [".transport", "main", "#overview"];

class Page {
  /** @type {Player | Player<Overview> | undefined} */ #player;
  /** @type {Overview | undefined} */ #overview;
  /** Where each view was left. @type {{run: Place, block: Place}} */ #places;
  /** @type {"run" | "block"} */ #view = "block";
  /** Counts requests, so that a slow one does not undo a later one. */
  #requests = 0;
  #pristine = PARTS.map((part) => /** @type {Element} */ (document.querySelector(part)).cloneNode(true));
  #showPlace;

  /** @param {FilmData} chosen @param {RunData} run */
  constructor(chosen, run) {
    this.chosen = chosen;
    this.run = run;
    const host = new Host(() => applyTheme());
    const applyTheme = followTheme(host, () => this.#player?.redraw());
    this.blocks = new Blocks(chosen, run, host);
    const [launch, block] = run.chosen;
    this.#places = { run: { view: "run" }, block: { view: "block", launch, block } };
    this.first = this.#places[run.opensOnOverview ? "run" : "block"];
    this.#showPlace = run.overview && addNavigation(run.overview, (change) => this.#change(change));
    document.addEventListener("tgc-open", (event) => {
      const { launch, block, finding, moment } = /** @type {CustomEvent} */ (event).detail;
      this.visit({ view: "block", launch, block }, (player) => showMoment(player, finding, moment));
    });
    byId("status").addEventListener("click", () => getSelection()?.isCollapsed && tellReader(""));
    onAddressChange(() => this.open(readAddress() ?? this.first));
  }

  /** @param {Partial<Place>} change */
  #change({ view = this.#view, launch, block }) {
    if (launch === undefined) return view === this.#view || this.visit(this.#places[view]);
    if (view === "run") return this.visit({ view, launch });
    // Another launch opens on the same block if it can.
    const same = this.#places.block.block ?? 0;
    const grid = this.run.overview?.launches.find(({ number }) => number === launch)?.blocks ?? [1];
    const canStay = same < productOf(grid) && this.blocks.canShow(launch, same);
    return this.visit({ view, launch, block: block ?? (canStay ? same : (this.blocks.heldOf(launch)[0] ?? 0)) });
  }

  /** Opens a place that the reader chose, from which Back leads here again. @param {Place} place @param {(player: Player) => void} [aim] */
  visit(place, aim) {
    return this.open(place, aim, true);
  }

  /** Gives whether it did. @param {Place} place @param {(player: Player) => void} [aim] */
  async open(place, aim, isNew = false) {
    const request = ++this.#requests;
    try {
      const start = await (place.view === "run" ? this.#loadRun(place) : this.#loadBlock(place, aim));
      if (request !== this.#requests) return true;
      tellReader("");
      if (isNew) pushAddress(place);
      start();
      return true;
    } catch (error) {
      if (request !== this.#requests) return true;
      tellReader(/** @type {Error} */ (error).message);
      this.#showPlace?.(this.#places[this.#view]);
      return false;
    }
  }

  /** Gives what shows it. @param {Place} place @param {(player: Player) => void} [aim] */
  async #loadBlock({ launch = this.run.chosen[0], block = launch === this.run.chosen[0] ? this.run.chosen[1] : 0, step = 0 }, aim) {
    if (this.blocks.host.isPresent && !this.blocks.holds(launch, block)) tellReader(`Recording block ${withCommas(block)} of launch ${withCommas(launch)}…`);
    const film = await Film.unpack(await this.blocks.fetch(launch, block));
    return () => {
      const { title, subtitle, notices, steps } = film.data;
      const player = new Player(film);
      this.#install(player, "block", title, subtitle);
      byId("notice").textContent = notices.join("\n");
      byId("notice").hidden = notices.length === 0;
      for (const panel of PANELS) player.add(panel);
      // Drawing changes heights, and an observer may not cause that at once.
      player.own(new ResizeObserver(() => requestAnimationFrame(() => player.redraw()))).observe(byId("arrays"));
      player.onMove(({ frame }) => this.#arrive({ view: "block", launch, block, step: steps[frame] }));
      player.show({ frame: steps.findLastIndex((shown) => shown <= step) });
      aim?.(player);
    };
  }

  /** A launch opens at its end, and so does the run. @param {Place} place */
  async #loadRun({ launch, step = Infinity }) {
    if (!this.run.overview) throw new Error("This page has no view of the whole run.");
    const overview = (this.#overview ??= await Overview.unpack(this.run.overview));
    const { title, launches, launchCount } = overview.data;
    const wanted = launches.findLast(({ number }) => number <= (launch ?? Infinity)) ?? launches[0];
    return () => {
      const player = new Player(overview);
      this.#install(player, "run", title, `${withCommas(launchCount)} launch${launchCount === 1 ? "" : "es"}`);
      /** @type {(launch: number, block: number, element?: WantedElement) => void} */
      const open = (launch, block, element) => void this.visit({ view: "block", launch, block }, element && ((player) => selectElement(player, element)));
      showRun({ player, blocks: this.blocks, style: this.chosen.style, open, tell: tellReader });
      this.#leadToFindings(player.signal);
      player.onMove(({ frame }) => {
        const { number, firstFrame } = overview.launchAt(frame);
        this.#arrive({ view: "run", launch: number, step: frame - firstFrame });
      });
      player.show({ frame: Math.min(wanted.lastFrame, wanted.firstFrame + step) });
    };
  }

  /** Findings are listed beside a block's steps. @param {AbortSignal} signal */
  #leadToFindings(signal) {
    const [launch, block] = this.run.withFindings[0] ?? this.run.chosen;
    byId("alarm").hidden = this.chosen.findings.length === 0;
    byId("alarm").textContent = `▼ ${counted(this.chosen.findings.length, "finding")}`;
    byId("alarm").addEventListener("click", () => this.visit({ view: "block", launch, block }, () => byId("alarm").click()), { signal });
  }

  /** @param {Player | Player<Overview>} player @param {"run" | "block"} view @param {string} title @param {string} subtitle */
  #install(player, view, title, subtitle) {
    this.#player?.close();
    [this.#player, this.#view] = [player, view];
    PARTS.forEach((part, index) => document.querySelector(part)?.replaceWith(this.#pristine[index].cloneNode(true)));
    byId("overview").hidden = view !== "run";
    document.querySelector("main")?.toggleAttribute("hidden", view !== "block");
    document.title = `${title} · tgc view`;
    byId("title").textContent = title;
    byId("subtitle").textContent = subtitle;
  }

  /** @param {Place} place */
  #arrive(place) {
    this.#places[place.view] = place;
    this.#showPlace?.(place);
    replaceAddress(place);
  }
}

/** @param {string} sentence */
function tellReader(sentence) {
  byId("status").textContent = sentence;
}

/** Selects an element, if the block's film has it. @param {Player} player @param {WantedElement} element */
function selectElement(player, { names, fullShape, indices }) {
  const array = player.film.data.arrays.find((array) => names.includes(array.name) && String(array.fullShape) === String(fullShape));
  const within = indices.map((index, axis) => index - (array?.origin[axis] ?? 0));
  if (!array || within.some((index, axis) => index < 0 || index >= array.shape[axis])) return;
  player.show({ cell: array.start + within.reduce((flat, index, axis) => flat * array.shape[axis] + index, 0) });
}

async function start() {
  const [film, run] = ["film", "run"].map((id) => JSON.parse(byId(id).textContent ?? ""));
  const page = new Page(film, run);
  if (await page.open(readAddress() ?? page.first)) return;
  // The address names a block that the page lacks.
  const reason = byId("status").textContent ?? "";
  await page.open(page.first);
  tellReader(reason);
}

await start();
