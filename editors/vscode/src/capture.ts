// Where are a script's launches kept, and which are they? In `.tgc/NAME` beside it, where the server looks too.
// docs/python.md describes the files.

import * as fs from "node:fs/promises";
import * as path from "node:path";
import type { Launch, Size } from "./protocol";

const CAPTURES = ".tgc";
/** As for the server: a module's own folder, and those above it in which a script that imports it may lie. */
const LEVELS = 4;

export interface Capture {
  folder: string;
  writtenAt: number;
  launches: Omit<Launch, "shownBlock">[];
  /** The real paths of the files that its kernels come from. */
  files: string[];
}

interface Index {
  kernels: { files: { path: string | null }[]; functions: { name: string }[] }[];
  launches: { kernel: number; blocks: Size; threads: Size }[];
}

export function captureFolder(script: string): string {
  return path.join(path.dirname(script), CAPTURES, path.basename(script));
}

/** Makes `.tgc`, and has Git ignore it unless it has a rule already. */
export async function prepareCapture(script: string): Promise<void> {
  const parent = path.dirname(captureFolder(script));
  await fs.mkdir(parent, { recursive: true });
  await fs.writeFile(path.join(parent, ".gitignore"), "*\n", { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
  });
}

/**
 * The script's own capture, unless an edit since may have changed its launches. A module that launches nothing gets the
 * newest capture that has its kernels.
 */
export async function currentCapture(script: string): Promise<Capture | undefined> {
  const own = await readCapture(captureFolder(script));
  if (!own || own.writtenAt < (await fs.stat(script)).mtimeMs) return undefined;
  if (own.launches.length > 0) return own;
  const file = await fs.realpath(script);
  const users = (await capturesAround(script)).filter(({ files }) => files.includes(file));
  return users.sort((one, other) => other.writtenAt - one.writtenAt)[0];
}

async function capturesAround(file: string): Promise<Capture[]> {
  const captures = [];
  for (let level = 1; level <= LEVELS; level++) {
    const parent = path.join(file, "../".repeat(level), CAPTURES);
    for (const name of await fs.readdir(parent).catch(() => [])) captures.push(await readCapture(path.join(parent, name)));
  }
  return captures.filter((capture) => capture !== undefined);
}

/** A capture that cannot be read counts as none. The run that replaces it says what is wrong. */
async function readCapture(folder: string): Promise<Capture | undefined> {
  try {
    const real = await fs.realpath(folder);
    const index = path.join(real, "capture.json");
    const { kernels, launches } = JSON.parse(await fs.readFile(index, "utf8")) as Index;
    return {
      folder,
      writtenAt: (await fs.stat(index)).mtimeMs,
      launches: launches.map(({ kernel, blocks, threads }, index) => {
        return { index, kernel: kernels[kernel]?.functions[0]?.name ?? "", blocks, threads };
      }),
      files: kernels.flatMap(({ files }) => files).flatMap((file) => (file.path ? [path.resolve(real, file.path)] : [])),
    };
  } catch {
    return undefined;
  }
}
