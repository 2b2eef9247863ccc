// How is `tgc lsp` started, stopped and asked? Through one language client, replaced at each restart.

import * as vscode from "vscode";
import { LanguageClient, type RequestType, State } from "vscode-languageclient/node";
import { locate } from "./locate";
import type { AboutDocument } from "./protocol";

const DOCUMENTS = ["tk", "tgpu"].flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme })));

export class Server implements vscode.Disposable {
  private client: LanguageClient | undefined;
  /** Restarts wait their turn, so that two never leave two processes. */
  private lastRestart = Promise.resolve();
  private readonly log = vscode.window.createOutputChannel("tgc", { log: true });
  private readonly started = new vscode.EventEmitter<void>();
  private readonly listeners = [
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("tgc.path")) await this.restart();
    }),
  ];
  readonly onDidStart = this.started.event;

  constructor(private readonly extensionFolder: string) {}

  static serves(document: vscode.TextDocument): boolean {
    return vscode.languages.match(DOCUMENTS, document) > 0;
  }

  restart(): Promise<void> {
    this.lastRestart = this.lastRestart.then(async () => {
      await this.stop();
      await this.start();
    });
    return this.lastRestart;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(`The server did not stop: ${reasonFor(error)}`));
  }

  async ask<Details, Answer>(
    request: RequestType<AboutDocument & Details, Answer, void>,
    document: vscode.TextDocument,
    details: Details,
  ): Promise<Answer> {
    await this.lastRestart;
    if (!this.client) {
      throw new Error('The tgc server is not running. Try "tgc: Restart Server".');
    }
    const textDocument = this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return this.client.sendRequest<Answer>(request.method, { textDocument, ...details });
  }

  /** The path of `tgc`. If there is none, the user is told how to get it. */
  findProgram(): string | undefined {
    const setting = vscode.workspace.getConfiguration("tgc").get("path", "").trim();
    const program = locate({
      setting,
      workspace: vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined,
      extension: this.extensionFolder,
      searchPath: process.env.PATH ?? "",
    });
    if (program === undefined) void explainInstalling(setting);
    return program;
  }

  dispose(): void {
    vscode.Disposable.from(this.log, this.started, ...this.listeners).dispose();
  }

  private async start(): Promise<void> {
    const command = this.findProgram();
    if (command === undefined) return;
    const client = new LanguageClient(
      "tgc",
      { command, args: ["lsp"] },
      { documentSelector: DOCUMENTS, outputChannel: this.log },
    );
    // The client also starts the server again by itself after a crash.
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.started.fire();
    });
    try {
      await client.start();
      this.client = client;
    } catch (error) {
      this.log.error(`${command} lsp did not start: ${reasonFor(error)}`);
    }
  }
}

export function reasonFor(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

async function explainInstalling(setting: string): Promise<void> {
  const problem = setting === "" ? "tgc is not on your PATH." : "The setting tgc.path does not name a program.";
  const choice = await vscode.window.showErrorMessage(
    `${problem} To install tgc, run "cargo install --locked --path ." in its source folder.`,
    "Set the Path",
    "Try Again",
  );
  if (choice === "Set the Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "tgc.path");
  } else if (choice === "Try Again") {
    await vscode.commands.executeCommand("tgc.restartServer");
  }
}
