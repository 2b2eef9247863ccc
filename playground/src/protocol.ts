// What can the page ask of tgc, and what comes back? `../engine/src/lib.rs` reads the same questions.

/** From and to, in the UTF-16 units that JavaScript counts. */
export type Range = [number, number];
export type Severity = "error" | "warning" | "note";
export type Stage = "tokens" | "tree" | "types" | "ir" | "uniformity" | "graph" | "assembly";

export interface Program {
  main: string;
  /** The main file and those that it may import, by name. */
  files: Record<string, string>;
  optimise: boolean;
}

export interface Problem {
  range: Range;
  severity: Severity;
  code: string;
  message: string;
  labels: { range: Range; message: string }[];
}

export interface Fix {
  title: string;
  edits: { range: Range; text: string }[];
  isPreferred: boolean;
}

export interface Completion {
  label: string;
  kind: string;
  range: Range;
  detail: string | null;
  documentation: string | null;
  snippet: string | null;
}

export interface RunReport {
  ok: boolean;
  summary: string;
  findings: { severity: Severity; text: string }[];
}

export interface TestResult {
  name: string;
  passed: boolean;
  output: string;
  details: string;
}

export type Question =
  | { ask: "problems"; run: boolean }
  | { ask: "fixes"; problem: number }
  | { ask: "hover" | "completions" | "signature"; at: number }
  | { ask: "cutshort" | "run" | "profile" | "test" }
  | { ask: "record"; launch?: number; block?: number }
  | { ask: "stage"; stage: Stage }
  | { ask: "decode"; bytes: number[] };

export interface Answers {
  problems: Problem[];
  /** Whether the run behind them reached its budget. */
  cutshort: boolean;
  fixes: Fix[];
  hover: { range: Range; markdown: string } | null;
  completions: Completion[];
  signature: [before: string, active: string, after: string] | null;
  run: RunReport;
  profile: { text: string; finished: boolean };
  test: TestResult[];
  /** A page of HTML. */
  record: string;
  /** Text, or for the graph SVG. */
  stage: string;
  decode: string;
}

export interface Request {
  program: Program;
  question: Question;
}

/** A refusal is about the program. After a crash, the module's memory cannot be trusted. */
export type Reply = { answer: unknown } | { refusal: string } | { crash: string };
export type WorkerMessage = Reply | { printed: string };
