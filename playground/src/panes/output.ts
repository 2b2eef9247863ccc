// What a run printed and found, or what an exercise's tests say.

import { element } from "../dom";
import type { Program, TestResult } from "../protocol";
import type { Pane } from "./pane";

const verdict = (isGood: boolean, text: string) => element("p", { className: isGood ? "verdict good" : "verdict bad" }, text);

export async function run({ engine, body }: Pane, program: Program): Promise<void> {
  const printed = element("pre", { className: "printed" });
  body.replaceChildren(printed);
  // Text comes in thousands of small pieces, and each change of the page would lay it out again.
  let waiting = "";
  const flush = () => {
    if (waiting) printed.append(waiting);
    waiting = "";
  };
  const print = (text: string) => {
    if (!waiting) setTimeout(flush, 100);
    waiting += text;
  };
  const { ok, summary, findings } = await engine.ask(program, { ask: "run" }, print).finally(flush);
  engine.close();
  body.append(...findings.map(({ severity, text }) => element("pre", { className: `finding ${severity}` }, text.trimEnd())), verdict(ok, summary));
}

export async function check({ engine, body }: Pane, program: Program): Promise<void> {
  body.replaceChildren();
  const results = await engine.ask(program, { ask: "test" });
  const passed = results.filter((it) => it.passed).length;
  const isDone = passed === results.length;
  body.append(verdict(isDone, isDone ? `Solved: ${passed} of ${passed} tests pass.` : `Not yet: ${passed} of ${results.length} tests pass.`), ...results.map(describe));
}

function describe({ name, passed, output, details }: TestResult, at: number, all: TestResult[]): HTMLElement {
  const text = `${output}${details}`.trimEnd() || "It found nothing wrong.";
  const summary = element("summary", { className: passed ? "good" : "bad" }, `${passed ? "✓" : "✗"} ${name}`);
  return element("details", { open: at === all.findIndex((it) => !it.passed) }, summary, element("pre", { className: passed ? "finding" : "finding error" }, text));
}
