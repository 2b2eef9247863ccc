// What is wrong with the text? Analysis answers first, then a short run, and last come the fixes.
// Each problem is underlined, and listed under the editor where a finger or the keyboard can reach it.

import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { byId, element, messageOf, sentence } from "../dom";
import { type Engine, Stopped } from "../engine";
import type { Fix, Problem, Range } from "../protocol";
import type { Workspace } from "../workspace";

/** In milliseconds. A burst of keys is checked once. */
const PAUSE = 25;
/** For so long the run's answer is awaited, so that its own findings do not blink at each key. */
const PATIENCE = 70;
/** Finding a fix takes several compilations. */
const PAUSE_BEFORE_FIXES = 150;
const MOST_LISTED = 30;

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const setLabels = StateEffect.define<DecorationSet>();

/** The further places of each problem, such as the other access of a race. */
export const labels = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((it) => it.is(setLabels))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Problems {
  private revision = 0;

  constructor(
    private readonly view: EditorView,
    private readonly engines: Record<"analysis" | "run", Engine>,
    private readonly workspace: Workspace,
  ) {}

  /** For another file, of which the list knows nothing yet. */
  start(): void {
    byId("problems").replaceChildren(element("li", { className: "quiet" }, "Checking…"));
    this.check();
  }

  check(): void {
    const revision = ++this.revision;
    this.engines.run.stop();
    byId("problems").ariaBusy = "true";
    /** Goes on only while the text is unchanged. */
    const current = async <Value>(work: Promise<Value>) => {
      const value = await work;
      if (revision !== this.revision) throw new Stopped();
      return value;
    };
    this.find(current).catch((error: unknown) => {
      if (error instanceof Stopped || revision !== this.revision) return;
      this.show([{ range: [0, 0], severity: "error", code: "unchecked", message: messageOf(error), labels: [] }]);
    });
  }

  focusFix(): boolean {
    byId("problems").querySelector<HTMLElement>(".fix")?.focus();
    return true;
  }

  private async find(current: <Value>(work: Promise<Value>) => Promise<Value>): Promise<void> {
    await current(sleep(PAUSE));
    const { analysis, run } = this.engines;
    const program = this.workspace.program();
    const running = run.ask(program, { ask: "problems", run: true });
    if (!(await current(Promise.race([running, sleep(PATIENCE)])))) {
      this.show(await current(Promise.race([running, analysis.ask(program, { ask: "problems", run: false })])));
    }
    const problems = await current(running);
    this.show(problems);
    if (problems.length === 0 && (await current(run.ask(program, { ask: "cutshort" })))) {
      byId("problems").replaceChildren(element("li", { className: "quiet" }, "Nothing found so far, in the first part of a long run. Press Run to check it all."));
    }
    await current(sleep(PAUSE_BEFORE_FIXES));
    const fixes: Fix[][] = [];
    for (let problem = 0; problem < Math.min(problems.length, MOST_LISTED); problem++) {
      fixes.push(await current(run.ask(program, { ask: "fixes", problem })));
      if (fixes[problem]?.length) this.show(problems, fixes);
    }
  }

  private show(problems: Problem[], fixes: Fix[][] = []): void {
    const { view, revision } = this;
    // A fix's places are those of this text alone.
    const apply = ({ edits }: Fix) => {
      if (revision === this.revision) view.dispatch({ changes: edits.map(({ range: [from, to], text }) => ({ from, to, insert: text })), userEvent: "input" });
      view.focus();
    };
    const diagnostics = problems.map(({ range: [from, to], severity, code, message }, at) => ({
      from,
      to,
      message,
      source: code,
      severity: severity === "note" ? ("info" as const) : severity,
      renderMessage: () => element("span", {}, ...sentence(message)),
      actions: fixes[at]?.map((fix) => ({ name: fix.title.replaceAll("`", ""), apply: () => apply(fix) })),
    }));
    const marks = problems.flatMap((it) => it.labels).filter(({ range }) => range[0] < range[1]);
    const decorations = marks.map(({ range, message }) => Decoration.mark({ class: "label", attributes: { title: message } }).range(...range));
    view.dispatch(setDiagnostics(view.state, diagnostics), { effects: setLabels.of(Decoration.set(decorations, true)) });

    const items = problems.slice(0, MOST_LISTED).map((problem, at) => this.item(problem, fixes[at] ?? [], apply));
    const rest = problems.length === 0 ? "✓ No problems found." : problems.length > MOST_LISTED ? `And ${problems.length - MOST_LISTED} more.` : "";
    byId("problems").replaceChildren(...items, ...(rest ? [element("li", { className: "quiet" }, rest)] : []));
    byId("problems").ariaBusy = "false";
  }

  private item({ range, severity, code, message, labels }: Problem, fixes: Fix[], apply: (fix: Fix) => void): HTMLElement {
    const [headline = "", ...details] = message.split("\n");
    const isAdvice = (detail: string) => /^(note|help): /.test(detail);
    const row = (...parts: (Node | string)[]) => element("p", {}, ...parts);
    const button = (fix: Fix) => element("button", { className: fix.isPreferred ? "fix primary" : "fix", onclick: () => apply(fix) }, ...sentence(fix.title));
    return element(
      "li",
      { className: severity },
      row(element("span", { className: "code" }, `${severity}[${code}]`), this.link(range), element("b", {}, ...sentence(headline))),
      element("div", { className: "fixes" }, ...fixes.map(button)),
      ...details.filter((it) => !isAdvice(it)).map((caption) => row(this.link(range), ...sentence(caption))),
      ...labels.map((label) => row(this.link(label.range), ...sentence(label.message))),
      ...details.filter(isAdvice).map((advice) => row(...sentence(advice))),
    );
  }

  private link([anchor, head]: Range): HTMLElement {
    const { view } = this;
    const onclick = () => {
      if (head <= view.state.doc.length) view.dispatch({ selection: { anchor, head }, scrollIntoView: true });
      view.focus();
    };
    return element("button", { className: "link", onclick }, `line ${view.state.doc.lineAt(anchor).number}`);
  }
}
