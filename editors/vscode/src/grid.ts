// How are a launch's blocks named and numbered? As in the simulator: x counts fastest, then y, then z.

import type { Launch, Launches, Size } from "./protocol";

export function blockCount([x, y, z]: Size): number {
  return x * y * z;
}

/** The launch as it is written in a program, such as `matmul[(2, 2), (4, 4)]`. */
export function nameLaunch({ kernel, blocks, threads }: Launch): string {
  return `${kernel}[${tuple(blocks, blocks)}, ${tuple(threads, threads)}]`;
}

/** The block's `blockIdx`, such as `3` or `(1, 0)`. */
export function nameBlock(block: number, blocks: Size): string {
  const [x, y] = blocks;
  return tuple([block % x, Math.floor(block / x) % y, Math.floor(block / (x * y))], blocks);
}

/** The number of the block that `text` names, by its `blockIdx` or by that number, if the grid has it. */
export function parseBlock(text: string, blocks: Size): number | undefined {
  if (!/^\(?\s*\d+(\s*,\s*\d+){0,2}\s*\)?$/.test(text.trim())) return undefined;
  const [x = 0, y, z = 0] = (text.match(/\d+/g) ?? []).map(Number);
  if (y === undefined) return x < blockCount(blocks) ? x : undefined;
  return x < blocks[0] && y < blocks[1] && z < blocks[2] ? x + blocks[0] * (y + blocks[1] * z) : undefined;
}

/** Shows only the axes that `size` uses. */
function tuple(values: Size, size: Size): string {
  const axes = size.findLastIndex((length) => length > 1) + 1;
  return axes <= 1 ? String(values[0]) : `(${values.slice(0, axes).join(", ")})`;
}

/** The launches that hovers show: the chosen one if it still exists, and else one of each kernel. */
function shownLaunches({ launches, focus }: Launches, kernel?: string): Launch[] {
  const shown = launches.filter((launch) => launch.shownBlock !== null && (kernel ?? launch.kernel) === launch.kernel);
  const chosen = shown.filter(({ index }) => index === focus.launch);
  return chosen.length > 0 ? chosen : shown;
}

/** Such as `Launch 1, block (1, 0)`, with the numbers and names that hovers and recordings use. */
export function describeFocus(answer: Launches): string {
  const [first, ...others] = shownLaunches(answer);
  if (!first) return "No launch";
  const more = others.length > 0 ? `, and ${String(others.length)} more` : "";
  return `Launch ${String(first.index)}, block ${nameBlock(first.shownBlock ?? 0, first.blocks)}${more}`;
}

/** The flags of `tgc view` for the launch and block of `kernel` that hovers show, or else for its first that is `recorded`. */
export function viewFlags(
  answer: Launches,
  kernel: string | undefined,
  recorded: Omit<Launch, "shownBlock">[] = answer.launches,
): string[] | undefined {
  const [shown] = shownLaunches(answer, kernel);
  const fitting = recorded.filter((launch) => kernel === undefined || launch.kernel === kernel);
  const launch = fitting.find(({ index }) => index === shown?.index) ?? fitting[0];
  if (!launch) return kernel === undefined ? [] : undefined;
  const block = Math.min(shown?.shownBlock ?? 0, blockCount(launch.blocks) - 1);
  return ["--launch", String(launch.index), "--block", String(block)];
}
