// How is a recording shown beside its source? `tgc view` writes its page to a temporary file, and a panel holds the text.

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { isPython } from "./documents";
import { viewFlags } from "./grid";
import { launchesRequest } from "./protocol";
import { requireTrust, type Runner, saveWithImports } from "./run";
import type { Server } from "./server";

/** What is read of the report of `--json`. */
interface Report {
  diagnostics: { severity: string; message: string; file: string | null; line: number | null }[];
}

export class RecordingView implements vscode.Disposable {
  /** By the source's path. */
  private readonly panels = new Map<string, vscode.WebviewPanel>();

  constructor(
    private readonly server: Server,
    private readonly runner: Runner,
  ) {}

  async show(document: vscode.TextDocument, kernel: string | undefined): Promise<void> {
    requireTrust();
    const program = this.server.findProgram();
    if (program === undefined) return;
    const seen = await this.server.ask(launchesRequest, document, {});
    const file = await saveWithImports(document);
    if (file === undefined) return;
    const capture = isPython(document) ? await this.runner.capture(file) : undefined;
    if (isPython(document) && !capture) return;
    const flags = viewFlags(seen, kernel, capture?.launches);
    if (flags === undefined) {
      throw new Error(`No launch of ${String(kernel)} was seen. Fix any errors, and launch it in this file.`);
    }
    const page = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: `Recording ${path.basename(file)}`, cancellable: true },
      (_progress, token) => record(program, capture?.folder ?? file, flags, token),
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
      const words = ["view", "--json", ...flags, "-o", output, "--", path.basename(file)];
      const options = { cwd: path.dirname(file), maxBuffer: Infinity };
      const child = execFile(program, words, options, (error, report) => {
        resolve(firstError(report) ?? error?.message ?? "tgc view wrote no page");
      });
      token.onCancellationRequested(() => child.kill());
    });
    if (token.isCancellationRequested) return undefined;
    return await fs.readFile(output, "utf8").catch(() => {
      throw new Error(`No recording: ${complaint}.`);
    });
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

/** A tgc that was killed, or that crashed, leaves no report. */
function firstError(report: string): string | undefined {
  try {
    const error = (JSON.parse(report) as Report).diagnostics.find(({ severity }) => severity === "error");
    return error?.file ? `${error.message}, on line ${String(error.line)} of ${error.file}` : error?.message;
  } catch {
    return undefined;
  }
}
