// Which blocks can be shown? Those that ../src/html/run.rs put in the page, and any that a host records.

import { withCommas } from "./dom.js";

/** @import { FilmData } from "./film.js" */
/** @import { Host } from "./host.js" */
/** @import { OverviewData } from "./overview.js" */
/**
 * @typedef {[launch: number, block: number]} BlockId
 * @typedef {{launch: number, block: number, fields: Record<string, number>, stays: number | null}} StoredBlock
 *   Its fields, and the stays of its schedule, are indices into `values`.
 * @typedef {object} RunData
 * @property {BlockId} chosen The block whose data is in `#film`.
 * @property {boolean} opensOnOverview
 * @property {BlockId[]} withFindings
 * @property {OverviewData | null} overview
 * @property {unknown[]} values
 * @property {StoredBlock[]} blocks
 */

export class Blocks {
  /** By launch and block. @type {Map<number, Map<number, () => FilmData>>} */ #held = new Map();

  /** @param {FilmData} chosen @param {RunData} run @param {Host} host */
  constructor(chosen, run, host) {
    this.host = host;
    this.withFindings = run.withFindings;
    this.#hold(...run.chosen, () => chosen);
    for (const { launch, block, fields, stays } of run.blocks) {
      this.#hold(launch, block, () => {
        const data = Object.fromEntries(Object.entries(fields).map(([name, index]) => [name, run.values[index]]));
        if (stays !== null) data.schedule = { .../** @type {object} */ (data.schedule), stays: run.values[stays] };
        return /** @type {FilmData} */ (data);
      });
    }
  }

  /** @param {number} launch @param {number} block @param {() => FilmData} assemble */
  #hold(launch, block, assemble) {
    this.#held.set(launch, (this.#held.get(launch) ?? new Map()).set(block, assemble));
  }

  /** @param {number} launch */
  heldOf(launch) {
    return [...(this.#held.get(launch)?.keys() ?? [])];
  }

  /** @param {number} launch @param {number} block */
  holds(launch, block) {
    return this.#held.get(launch)?.has(block) ?? false;
  }

  /** @param {number} launch @param {number} block */
  canShow(launch, block) {
    return this.host.isPresent || this.holds(launch, block);
  }

  /** Fails with a sentence for the reader. @param {number} launch @param {number} block */
  async fetch(launch, block) {
    const held = this.#held.get(launch)?.get(block);
    if (held) return held();
    const name = `block ${withCommas(block)} of launch ${withCommas(launch)}`;
    if (!this.host.isPresent) throw new Error(`This page does not hold ${name}. To see it, record the run again with --launch ${launch} --block ${block}`);
    const data = await this.host.record(launch, block).catch((/** @type {Error} */ error) => {
      throw new Error(`Cannot show ${name}. ${error.message}`);
    });
    this.#hold(launch, block, () => data);
    return data;
  }
}
