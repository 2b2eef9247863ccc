// Text that came from the source, such as a compiler stage. Each row has the class of its source line,
// as in `line12`, and so does each block of the graph.

import { element, sentence } from "../dom";
import type { Stage } from "../protocol";

/** Reads the source line of each row, from the marks that the text has for people. */
type Reader = (rows: string[], file: string) => (number | undefined)[];

/** A page with more would be slow to change at each key. */
const MOST_ROWS = 20_000;

const numberIn = (pattern: RegExp, row: string) => Number(pattern.exec(row)?.slice(1).find(Boolean)) || undefined;

/** Each row says its own line. */
const marked =
  (pattern: RegExp): Reader =>
  (rows) =>
    rows.map((row) => numberIn(pattern, row));

/** A row with no mark belongs to the statement that it is indented under. */
const tree: Reader = (rows) => {
  const byDepth: (number | undefined)[] = [];
  return rows.map((row) => {
    const depth = row.search(/\S/) / 2;
    return (byDepth[depth] = numberIn(/ {2}\((\d+):\d+\)$/, row) ?? byDepth[depth - 1]);
  });
};

/** Numbered source with remarks under its lines. A heading names the file. */
const annotated =
  (numbered: RegExp, remark: RegExp): Reader =>
  (rows, file) => {
    let [isOwn, line]: [boolean, number | undefined] = [false, undefined];
    return rows.map((row) => {
      line = numberIn(numbered, row) ?? (remark.test(row) ? line : undefined);
      if (!line && /\.(tk|py|tgpu)\b/i.test(row)) isOwn = ` ${row},`.includes(` ${file},`);
      return isOwn ? line : undefined;
    });
  };

export const READERS: Record<Exclude<Stage, "graph"> | "profile", Reader> = {
  tokens: marked(/^(\d+):/),
  tree,
  types: annotated(/^ *(\d+) \|/, /^ +\|/),
  ir: marked(/ @(\d+):\d+$/),
  uniformity: annotated(/^ *(\d+) [a-z ]*\|/, /^ +\|/),
  assembly: marked(/^; (\d+): | @(\d+):\d+-/),
  profile: annotated(/^[^│]* (\d+) │/, /^ +│ +\^/),
};

const ADVICE = /^ +│ +\^ (.*)/;
/** Comments and places, which are set apart from the rest of a row. */
const ASIDE = /(^ *;.*| +@[\d:-]+(?: +;.*)?$|(?<=[|│].*)# .*| {2}\(\d+:\d+\)$)/;

export function listing(text: string, read: Reader, file: string): HTMLElement {
  const all = text.trimEnd().split("\n");
  const rows = all.length > MOST_ROWS ? [...all.slice(0, MOST_ROWS), `… and ${all.length - MOST_ROWS} more rows`] : all;
  const lines = read(rows, file);
  const made = element("div", { className: "listing" });
  rows.forEach((row, at) => {
    const advice = ADVICE.exec(row)?.[1];
    const parts = (row.length > 1000 ? [row] : row.split(ASIDE)).map((part, index) => (index % 2 ? element("i", {}, part) : part));
    made.append(element("div", { className: lines[at] ? `line${lines[at]}` : "" }, ...(advice ? [element("p", {}, ...sentence(advice))] : parts)));
  });
  return made;
}

/** Marks what a source line became, and brings it into view. */
export function markLine(body: HTMLElement, line: number): void {
  for (const old of body.querySelectorAll(".pointed")) old.classList.remove("pointed");
  const rows = [...body.querySelectorAll(`.line${line}`)];
  for (const row of rows) row.classList.add("pointed");
  const [box, places] = [body.getBoundingClientRect(), rows.map((row) => row.getBoundingClientRect())];
  if (!places[0]) return;
  if (!places.some(({ top, height }) => isInView(top - box.top, height, body.clientHeight))) body.scrollTop += places[0].top - box.top - box.height / 4;
  if (!places.some(({ left, width }) => isInView(left - box.left, width, body.clientWidth))) body.scrollLeft += places[0].left - box.left - 16;
}

/** Along one axis, to within a pixel. What is large need only fill half of the room. */
function isInView(start: number, length: number, room: number): boolean {
  return Math.min(start + length, room) - Math.max(start, 0) > Math.min(length, room / 2) - 1;
}

export function lineOf(target: EventTarget | null): number | undefined {
  const row = target instanceof Element ? target.closest("[class*=line]") : null;
  return numberIn(/\bline(\d+)/, row?.getAttribute("class") ?? "");
}
