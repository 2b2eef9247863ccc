// How does a description become an open file? `tgc ask` prints the program that passed, and a new editor holds it.

import { spawn } from "node:child_process";
import * as readline from "node:readline";
import * as vscode from "vscode";
import { Server } from "./server";

export class Asker implements vscode.Disposable {
  private readonly log = vscode.window.createOutputChannel("tgc ask");

  constructor(private readonly server: Server) {}

  async ask(): Promise<void> {
    const program = this.server.findProgram();
    if (program === undefined) return;
    const description = await vscode.window.showInputBox({
      title: "Ask a language model for a kernel",
      placeHolder: "transpose a matrix through shared memory",
      ignoreFocusOut: true,
    });
    if (!description?.trim()) return;

    const notes: string[] = [];
    const content = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "tgc ask", cancellable: true },
      (progress, token) =>
        generate(program, description, token, (line) => {
          this.log.appendLine(line);
          const attempt = /^note: (attempt \d+ of \d+):/.exec(line);
          if (attempt) progress.report({ message: attempt[1] });
          if (/^note: (not )?checked: /.test(line)) notes.push(line.replace("note: ", ""));
        }),
    );
    if (content === undefined) return;
    if (content === "") {
      this.log.show(true);
      void vscode.window.showErrorMessage("tgc ask gave no program. The Output panel says why.");
      return;
    }
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "tk", content }));
    // A notification makes links of `[text](target)`, and these notes hold names that the model chose.
    void vscode.window.showInformationMessage(notes.join(". ").replace(/[[\]]/g, ""));
  }

  dispose(): void {
    this.log.dispose();
  }
}

/** The program's text, which is empty if none passed, or `undefined` if the user cancelled. */
function generate(
  program: string,
  description: string,
  token: vscode.CancellationToken,
  onNote: (line: string) => void,
): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, ["ask", ...modelFlags(), "--", description]);
    let source = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => (source += text));
    readline.createInterface({ input: child.stderr }).on("line", onNote);
    token.onCancellationRequested(() => child.kill());
    child.on("error", reject);
    child.on("close", (status) => {
      if (token.isCancellationRequested) resolve(undefined);
      else resolve(status === 0 ? source : "");
    });
  });
}

/** Both settings have machine scope, so that no workspace can choose where the key is sent. */
function modelFlags(): string[] {
  const settings = vscode.workspace.getConfiguration("tgc");
  const flags = { "--model-url": settings.get("modelUrl", ""), "--model": settings.get("model", "") };
  return Object.entries(flags)
    .filter(([, value]) => value.trim() !== "")
    .map(([flag, value]) => `${flag}=${value}`);
}
