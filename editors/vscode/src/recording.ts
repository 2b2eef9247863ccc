// How is a recording shown beside its source? `tgc view` writes its page to a temporary file, and a panel holds the text.

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { viewFlags } from "./grid";
import { launchesRequest } from "./protocol";
import { saveWithImports } from "./run";
import { Server } from "./server";

export class RecordingView implements vscode.Disposable {
  /** By the source's path. */
  private readonly panels = new Map<string, vscode.WebviewPanel>();

  constructor(private readonly server: Server) {}

  async show(document: vscode.TextDocument, kernel: string | undefined): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      throw new Error("Trust this folder to run programs in it.");
    }
    const program = this.server.findProgram();
    if (program === undefined) return;
    const flags = viewFlags(await this.server.ask(launchesRequest, document, {}), kernel);
    if (flags === undefined) {
      throw new Error(`No launch of ${String(kernel)} was seen. Fix any errors, and launch it in this file.`);
    }
    const file = await saveWithImports(document);
    if (file === undefined) return;
    const page = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: `Recording ${path.basename(file)}`, cancellable: true },
      (_progress, token) => record(program, file, flags, token),
    );
    if (page === undefined) return;
    const panel = this.panels.get(file) ?? this.open(file);
    panel.title = `Recording of ${kernel ?? path.basename(file)}`;
    panel.webview.html = page;
    panel.reveal(undefined, true);
  }

  dispose(): void {
    vscode.Disposable.from(...this.panels.values()).dispose();
  }

  private open(file: string): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "tgc.recording",
      "Recording",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true },
    );
    panel.onDidDispose(() => this.panels.delete(file));
    this.panels.set(file, panel);
    return panel;
  }
}

/** The page, unless the user cancelled. A program with errors still has one, so the exit status does not decide. */
async function record(
  program: string,
  file: string,
  flags: string[],
  token: vscode.CancellationToken,
): Promise<string | undefined> {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "tgc-recording-"));
  const output = path.join(folder, "page.html");
  try {
    const complaint = await new Promise<string>((resolve) => {
      const words = ["view", ...flags, "-o", output, "--", path.basename(file)];
      const options = { cwd: path.dirname(file), maxBuffer: Infinity };
      const child = execFile(program, words, options, (error, _printed, stderr) => {
        resolve(stderr || (error?.message ?? "tgc view wrote no page."));
      });
      token.onCancellationRequested(() => child.kill());
    });
    if (token.isCancellationRequested) return undefined;
    return await fs.readFile(output, "utf8").catch(() => {
      throw new Error(complaint);
    });
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}
