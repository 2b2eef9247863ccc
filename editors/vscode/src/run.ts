// How does Run start a program? As a task that starts `tgc` itself, so no shell reads a file name or an argument.

import * as path from "node:path";
import * as vscode from "vscode";
import { Server } from "./server";

export class Runner {
  private runs = 0;
  private lastRun: vscode.TaskExecution | undefined;

  constructor(private readonly server: Server) {}

  async run(document: vscode.TextDocument, flags: string[]): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      throw new Error("Trust this folder to run programs in it.");
    }
    const program = this.server.findProgram();
    if (program === undefined) return;
    const file = await saveWithImports(document);
    if (file === undefined) return;

    // VS Code replaces variables in a task, and has no way to escape one.
    const variable = [program, file, ...flags].find((text) => /\$\{.*\}/.test(text));
    if (variable !== undefined) {
      throw new Error(`VS Code would read part of "${variable}" as a variable. Rename it, or use tgc in a terminal.`);
    }
    const name = path.basename(file);
    const execution = new vscode.ProcessExecution(program, ["run", ...flags, "--", name], { cwd: path.dirname(file) });
    // Each run is a task of its own, or VS Code would ask what to do about one that is still ending.
    const definition = { type: "tgc", run: ++this.runs };
    const task = new vscode.Task(definition, vscode.TaskScope.Workspace, `run ${name}`, "tgc", execution, []);
    task.presentationOptions = { clear: true, showReuseMessage: false };
    if (this.lastRun && vscode.tasks.taskExecutions.includes(this.lastRun)) this.lastRun.terminate();
    this.lastRun = await vscode.tasks.executeTask(task);
  }
}

/** Saves the document and whatever it could import. Gives its path, unless saving was cancelled or failed. */
export async function saveWithImports(document: vscode.TextDocument): Promise<string | undefined> {
  if (document.isUntitled) {
    return (await vscode.workspace.save(document.uri))?.fsPath;
  }
  const folder = path.dirname(document.fileName);
  const unsaved = vscode.workspace.textDocuments.filter(
    (other) => other.isDirty && Server.serves(other) && path.dirname(other.fileName) === folder,
  );
  const saved = await Promise.all(unsaved.map(async (other) => other.save()));
  return saved.every(Boolean) ? document.fileName : undefined;
}
