// A pane has an engine of its own, so it can be busy or stopped whatever the others do.

import { byId, element, messageOf } from "../dom";
import { Engine, Stopped } from "../engine";

export class Pane {
  readonly engine = new Engine();
  readonly body: HTMLElement;
  /** Whether it shows nothing yet, or what an earlier text gave. */
  isStale = true;
  isBusy = false;
  private turn = 0;

  constructor(
    readonly id: string,
    private readonly changed: () => void,
  ) {
    this.body = byId(id);
  }

  /** Ends the work before it. `work` fills the body; if it fails or is stopped, the body says so at its end. */
  async fill(work: () => Promise<void>): Promise<void> {
    const turn = ++this.turn;
    this.engine.stop();
    [this.isStale, this.isBusy] = [false, true];
    this.changed();
    try {
      await work();
    } catch (error) {
      if (turn === this.turn) this.body.append(element("pre", { className: error instanceof Stopped ? "verdict" : "finding error" }, messageOf(error)));
    }
    if (turn !== this.turn) return;
    this.isBusy = false;
    this.changed();
  }

  /** For another file. */
  clear(...hint: Node[]): void {
    this.turn++;
    this.engine.close();
    [this.isStale, this.isBusy] = [true, false];
    this.body.replaceChildren(...hint);
  }
}
