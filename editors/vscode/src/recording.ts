// How is a recording shown beside its source? `tgc view` writes its page to a temporary file, and a panel holds the text.
// That page has one block, and asks for each other one that it is to show. docs/whole-run.md lists the messages.

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { isPython } from "./documents";
import { viewFlags } from "./grid";
import { reasonFor } from "./messages";
import { launchesRequest } from "./protocol";
import { requireTrust, type Runner, saveWithImports } from "./run";
import type { Server } from "./server";

/** What is read of the report of `--json`. */
interface Report {
  diagnostics: { severity: string; message: string; file: string | null; line: number | null }[];
}

/** What a page posts. */
interface PageMessage {
  tgc?: unknown;
  launch?: unknown;
  block?: unknown;
}

/** What a page was made of: a source file or a capture's folder, and the file that tells when that last changed. */
interface Origin {
  program: string;
  input: string;
  witness: string;
  changedAt: number;
}

interface Panel {
  webviewPanel: vscode.WebviewPanel;
  origin: Origin;
  /** Stops the recording of the block that the page asked for last. */
  request?: vscode.CancellationTokenSource;
}

export class RecordingView implements vscode.Disposable {
  /** By the source's path. */
  private readonly panels = new Map<string, Panel>();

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
    const witness = capture ? path.join(capture.folder, "capture.json") : file;
    const origin = { program, input: capture?.folder ?? file, witness, changedAt: await changedAt(witness) };
    const page = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: `Recording ${path.basename(file)}`, cancellable: true },
      (_progress, token) => record(origin, flags, token),
    );
    if (page === undefined) return;
    const panel = this.panels.get(file) ?? this.open(file, origin);
    panel.request?.cancel();
    panel.origin = origin;
    panel.webviewPanel.title = `Recording of ${kernel ?? path.basename(file)}`;
    panel.webviewPanel.webview.html = page;
    panel.webviewPanel.reveal(undefined, true);
  }

  dispose(): void {
    vscode.Disposable.from(...[...this.panels.values()].map(({ webviewPanel }) => webviewPanel)).dispose();
  }

  private open(file: string, origin: Origin): Panel {
    const webviewPanel = vscode.window.createWebviewPanel(
      "tgc.recording",
      "Recording",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true },
    );
    const panel: Panel = { webviewPanel, origin };
    webviewPanel.webview.onDidReceiveMessage((message: PageMessage) => answer(panel, message));
    webviewPanel.onDidDispose(() => {
      panel.request?.cancel();
      this.panels.delete(file);
    });
    this.panels.set(file, panel);
    return panel;
  }
}

async function answer(panel: Panel, { tgc, launch, block }: PageMessage): Promise<void> {
  const { webview } = panel.webviewPanel;
  if (tgc === "ready") await webview.postMessage({ tgc: "host" });
  if (tgc !== "record" || !Number.isSafeInteger(launch) || !Number.isSafeInteger(block)) return;
  // The page shows only the block that it asked for last.
  panel.request?.cancel();
  const { token } = (panel.request = new vscode.CancellationTokenSource());
  const reply = await recordAgain(panel.origin, [`--launch=${String(launch)}`, `--block=${String(block)}`], token).then(
    (page) => ({ tgc: "recorded", page }),
    (error: unknown) => ({ tgc: "failed", message: reasonFor(error) }),
  );
  if (!token.isCancellationRequested) await webview.postMessage({ ...reply, launch, block });
}

/** A block of another program would not fit the rest of the page. */
async function recordAgain(origin: Origin, flags: string[], token: vscode.CancellationToken): Promise<string | undefined> {
  if ((await changedAt(origin.witness)) !== origin.changedAt) {
    throw new Error("The program has changed since this recording. Choose Show Recording again.");
  }
  return token.isCancellationRequested ? undefined : record(origin, flags, token);
}

async function changedAt(file: string): Promise<number> {
  return (await fs.stat(file)).mtimeMs;
}

/** The page, unless the user cancelled. A program with errors still has one, so the exit status does not decide. */
async function record(
  { program, input: file }: Origin,
  flags: string[],
  token: vscode.CancellationToken,
): Promise<string | undefined> {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "tgc-recording-"));
  const output = path.join(folder, "page.html");
  try {
    const complaint = await new Promise<string>((resolve) => {
      const words = ["view", "--json", "--one-block", ...flags, "-o", output, "--", path.basename(file)];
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
