// The tabs beside the source. The compiler's follows each edit. The others run the program, so they wait to be asked.

import { entryOf } from "../catalogue";
import { byId, tabs } from "../dom";
import type { Program, Stage } from "../protocol";
import type { Workspace } from "../workspace";
import { lineOf, markLine } from "./listing";
import { check, run } from "./output";
import { Pane } from "./pane";
import { Recording } from "./recording";
import { profile, stage } from "./stages";

/** In milliseconds, between the last key and compiling again. */
const PAUSE = 150;

export class Results {
  private readonly panes = {
    output: new Pane("output", () => this.showState()),
    recording: new Pane("recording", () => this.showState()),
    profile: new Pane("profile", () => this.showState()),
    compiler: new Pane("compiler", () => this.showState()),
  };
  readonly recording = new Recording(this.panes.recording);
  private readonly choose = tabs(byId("tabs"), (name) => this.open(this.panes[name as keyof Results["panes"]]));
  private readonly level = byId<HTMLSelectElement>("level");
  private readonly hint = [...byId("output").childNodes];
  private shown = this.panes.output;
  private stage: Stage = "tokens";
  private file = "";
  private line = 0;
  private timer = 0;

  constructor(
    private readonly workspace: Workspace,
    reveal: (line: number) => void,
  ) {
    tabs(byId("stages"), (name) => {
      this.stage = name as Stage;
      this.panes.compiler.body.scrollTo(0, 0);
      this.refresh();
    });
    this.level.onchange = () => {
      for (const pane of Object.values(this.panes)) pane.isStale = true;
      this.open(this.shown);
    };
    byId("run").onclick = () => this.run();
    byId("again").onclick = () => (this.shown === this.panes.output && entryOf(this.file)?.tests ? this.check() : this.run());
    byId("check").onclick = () => this.check();
    byId("stop").onclick = () => Object.values(this.panes).forEach((pane) => pane.engine.stop());
    for (const { body } of [this.panes.compiler, this.panes.profile]) {
      body.onclick = ({ target }) => {
        const line = lineOf(target);
        if (line) reveal(line);
      };
    }
  }

  /** Makes the tab in view again, or for the compiler's the output. */
  run(): void {
    if (this.shown === this.panes.compiler) this.choose("output");
    this.refresh();
  }

  /** The text has changed, or another file is shown. */
  changed(): void {
    const { output, compiler } = this.panes;
    for (const pane of Object.values(this.panes)) pane.isStale = true;
    if (this.file !== this.workspace.name) {
      this.file = this.workspace.name;
      for (const pane of Object.values(this.panes)) pane.clear(...(pane === output ? this.hint : []));
      return this.open(this.shown);
    }
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.shown === compiler && this.refresh(), PAUSE);
    this.showState();
  }

  point(line: number): void {
    if (line !== this.line) markLine(this.shown.body, line);
    this.line = line;
  }

  private open(pane: Pane): void {
    this.shown = pane;
    if (pane.isStale && pane !== this.panes.output) this.refresh();
    this.showState();
  }

  private program(): Program {
    return this.workspace.program(this.level.value === "1");
  }

  private refresh(): void {
    const [pane, program] = [this.shown, this.program()];
    void pane.fill(async () => {
      if (pane === this.panes.output) await run(pane, program);
      if (pane === this.panes.recording) await this.recording.record(program);
      if (pane === this.panes.profile) await profile(pane, program);
      if (pane === this.panes.compiler) await stage(pane, program, this.stage);
      markLine(pane.body, this.line);
    });
  }

  private check(): void {
    const { name = "", tests } = entryOf(this.workspace.name) ?? {};
    if (!tests) return;
    const program = this.program();
    const files = { ...program.files, [name]: this.workspace.text, [tests.name]: tests.text };
    this.choose("output");
    void this.panes.output.fill(() => check(this.panes.output, { ...program, main: tests.name, files }));
  }

  private showState(): void {
    const { shown, panes } = this;
    for (const pane of Object.values(panes)) {
      pane.body.hidden = pane !== shown;
      pane.body.ariaBusy = String(pane.isBusy);
    }
    byId("stages").hidden = shown !== panes.compiler;
    byId("busy").hidden = !shown.isBusy;
    byId<HTMLButtonElement>("stop").disabled = !Object.values(panes).some((pane) => pane.isBusy);
    byId("stale").hidden = !shown.isStale || shown === panes.compiler || this.hint.some((node) => shown.body.contains(node));
  }
}
