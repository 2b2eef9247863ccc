// How does Run start a program? As a task that starts `tgc` or Python itself, so no shell reads a file name or an argument.

import * as path from "node:path";
import * as vscode from "vscode";
import { type Capture, captureFolder, currentCapture, prepareCapture } from "./capture";
import { isPython, isServed } from "./documents";
import { findInterpreter } from "./interpreter";
import type { Server } from "./server";

export class Runner {
  private runs = 0;
  private lastRun: vscode.TaskExecution | undefined;

  constructor(private readonly server: Server) {}

  async run(document: vscode.TextDocument, flags: string[]): Promise<void> {
    requireTrust();
    const file = await saveWithImports(document);
    if (file === undefined) return;
    if (isPython(document)) {
      await this.runScript(file, flags);
    } else {
      const program = this.server.findProgram();
      if (program !== undefined) await this.execute(program, ["run", ...flags], file);
    }
  }

  /** A saved script's launches, for which it is run if need be. Gives nothing if that run was stopped or never began. */
  async capture(script: string): Promise<Capture | undefined> {
    requireTrust();
    const earlier = await currentCapture(script);
    if (earlier) return earlier;
    const name = path.basename(script);
    const status = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: `Capturing the launches of ${name}, until it ends` },
      () => this.runScript(script, []),
    );
    if (status === undefined) return undefined;
    const capture = await currentCapture(script);
    if (capture) return capture;
    if (status === 0) throw new Error(`${name} launched no kernel. If another script launches them, run that first.`);
    throw new Error(`${name} failed, and no launch was captured. The terminal says why.`);
  }

  private async runScript(script: string, flags: string[]): Promise<number | undefined> {
    const python = await findInterpreter(script);
    if (python === undefined) return undefined;
    await prepareCapture(script);
    const folder = path.relative(path.dirname(script), captureFolder(script));
    return this.execute(python, ["-m", "tgc", "--capture", folder, ...flags], script);
  }

  /** Runs `program` on `file`, in its folder. Gives the exit status, unless the task was stopped. */
  private async execute(program: string, words: string[], file: string): Promise<number | undefined> {
    // VS Code replaces variables in a task, and has no way to escape one.
    const variable = [program, file, ...words].find((text) => /\$\{.*\}/.test(text));
    if (variable !== undefined) {
      throw new Error(`VS Code would read part of "${variable}" as a variable. Rename it, or use tgc in a terminal.`);
    }
    const name = path.basename(file);
    const execution = new vscode.ProcessExecution(program, [...words, "--", name], { cwd: path.dirname(file) });
    // Each run is a task of its own, or VS Code would ask what to do about one that is still ending.
    const run = ++this.runs;
    const task = new vscode.Task({ type: "tgc", run }, vscode.TaskScope.Workspace, `run ${name}`, "tgc", execution, []);
    task.presentationOptions = { clear: true, showReuseMessage: false };
    if (this.lastRun && vscode.tasks.taskExecutions.includes(this.lastRun)) this.lastRun.terminate();
    const ended = new Promise<number | undefined>((resolve) => {
      const listener = vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
        const { definition } = execution.task;
        if (definition.type !== "tgc" || definition.run !== run) return;
        listener.dispose();
        resolve(run === this.runs ? exitCode : undefined);
      });
    });
    this.lastRun = await vscode.tasks.executeTask(task);
    return ended;
  }
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error("Trust this folder to run programs in it.");
  }
}

/** Saves the document and whatever it could import. Gives its path, unless saving was cancelled or failed. */
export async function saveWithImports(document: vscode.TextDocument): Promise<string | undefined> {
  if (document.isUntitled) {
    return (await vscode.workspace.save(document.uri))?.fsPath;
  }
  const folder = path.dirname(document.fileName);
  const unsaved = vscode.workspace.textDocuments.filter(
    (other) => other.isDirty && (isPython(other) || isServed(other)) && path.dirname(other.fileName) === folder,
  );
  const saved = await Promise.all(unsaved.map(async (other) => other.save()));
  return saved.every(Boolean) ? document.fileName : undefined;
}
