// How is `tgc lsp` started, stopped and asked? Through one language client, which the first document of ours starts
// and each restart replaces.

import * as path from "node:path";
import * as vscode from "vscode";
import { LanguageClient, type RequestType, State } from "vscode-languageclient/node";
import { isServed, OWN_LANGUAGES, watchServed } from "./documents";
import { locate } from "./locate";
import { reasonFor } from "./messages";
import type { AboutDocument } from "./protocol";
import { ScriptFeature } from "./scripts";

export class Server implements vscode.Disposable {
  private client: LanguageClient | undefined;
  private scripts: ScriptFeature | undefined;
  /** Whether a document of ours has been open. A plain Python file activates the extension too. */
  private isWanted = false;
  /** Restarts wait their turn, so that two never leave two processes. */
  private lastRestart = Promise.resolve();
  private readonly log = vscode.window.createOutputChannel("tgc", { log: true });
  private readonly started = new vscode.EventEmitter<void>();
  private readonly listeners = [
    watchServed(() => this.followDocuments()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("tgc.path")) await this.restart();
    }),
  ];
  readonly onDidStart = this.started.event;

  constructor(private readonly extensionFolder: string) {}

  restart(): Promise<void> {
    this.lastRestart = this.lastRestart.then(async () => {
      await this.stop();
      if (this.isWanted) await this.start();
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
    this.followDocuments();
    await this.lastRestart;
    if (!this.client) {
      throw new Error('The tgc server is not running. Try "tgc: Restart Server".');
    }
    const textDocument = this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return this.client.sendRequest<Answer>(request.method, { textDocument, ...details });
  }

  /** The path of `tgc`. If there is none, the user is told how to get it. */
  findProgram(): string | undefined {
    const program = locateBySetting("path", [path.join(this.extensionFolder, "bin", "tgc"), "tgc"]);
    if (program === undefined) void explainInstalling();
    return program;
  }

  dispose(): void {
    vscode.Disposable.from(this.log, this.started, ...this.listeners).dispose();
  }

  private followDocuments(): void {
    this.scripts?.update();
    if (this.isWanted || !vscode.workspace.textDocuments.some(isServed)) return;
    this.isWanted = true;
    void this.restart();
  }

  private async start(): Promise<void> {
    const command = this.findProgram();
    if (command === undefined) return;
    this.log.info(`Starting ${command} lsp`);
    const client = new LanguageClient(
      "tgc",
      { command, args: ["lsp"] },
      { documentSelector: OWN_LANGUAGES, outputChannel: this.log },
    );
    this.scripts = new ScriptFeature(client);
    client.registerFeature(this.scripts);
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

export function locateBySetting(name: string, usual: string[]): string | undefined {
  return locate({
    setting: readSetting(name),
    workspace: vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined,
    usual,
    searchPath: process.env.PATH ?? "",
  });
}

function readSetting(name: string): string {
  return vscode.workspace.getConfiguration("tgc").get(name, "").trim();
}

async function explainInstalling(): Promise<void> {
  const problem =
    readSetting("path") === "" ? "tgc is not on your PATH." : "The setting tgc.path does not name a program.";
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
