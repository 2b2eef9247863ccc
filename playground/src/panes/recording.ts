// The page of `tgc view`, in a frame that can run scripts and nothing more. It asks for each block that it lacks.

import { element, messageOf } from "../dom";
import { theme } from "../layout";
import type { Program } from "../protocol";
import type { Pane } from "./pane";

export class Recording {
  private shown: { frame: HTMLIFrameElement; program: Program } | undefined;
  private requests = 0;

  constructor(private readonly pane: Pane) {
    addEventListener("message", ({ source, data }: MessageEvent<{ tgc?: string; launch: number; block: number }>) => {
      if (!source || source !== this.shown?.frame.contentWindow) return;
      if (data.tgc === "ready") this.sendTheme();
      if (data.tgc === "record") this.recordBlock(this.shown.program, data.launch, data.block);
    });
  }

  async record(program: Program): Promise<void> {
    this.pane.body.replaceChildren();
    const frame = element("iframe", { title: "The recording" });
    frame.sandbox.add("allow-scripts");
    frame.srcdoc = await this.pane.engine.ask(program, { ask: "record" });
    this.shown = { frame, program };
    this.pane.body.replaceChildren(frame);
  }

  sendTheme(): void {
    this.send({ tgc: "host", theme: theme() });
  }

  /** Of the program that was recorded, which may have been edited since. */
  private recordBlock(program: Program, launch: number, block: number): void {
    const [wasStale, request] = [this.pane.isStale, ++this.requests];
    void this.pane.fill(async () => {
      this.pane.isStale = wasStale;
      const reply = await this.pane.engine.ask(program, { ask: "record", launch, block }).then(
        (page) => ({ tgc: "recorded", page }),
        (error: unknown) => ({ tgc: "failed", message: messageOf(error) }),
      );
      // A later request has stopped this one. After a double click it is for the same block, which must not seem to fail.
      if (request === this.requests) this.send({ ...reply, launch, block });
    });
  }

  private send(message: object): void {
    this.shown?.frame.contentWindow?.postMessage(message, "*");
  }
}
