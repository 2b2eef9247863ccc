// How does F5 work with no launch.json? An empty configuration is filled in with the open file, a script gives way to
// its capture, and `tgc dap` does the rest.

import * as path from "node:path";
import * as vscode from "vscode";
import { isScript, isServed, NOT_SERVED } from "./documents";
import { reasonFor, tell } from "./messages";
import { type Runner, saveWithImports } from "./run";
import type { Server } from "./server";

export class Debugger
  implements vscode.DebugConfigurationProvider, vscode.DebugAdapterDescriptorFactory, vscode.DebugAdapterTrackerFactory
{
  constructor(
    private readonly server: Server,
    private readonly runner: Runner,
  ) {}

  async start(document: vscode.TextDocument): Promise<void> {
    const configuration = await configurationFor(document);
    if (configuration) await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(document.uri), configuration);
  }

  async resolveDebugConfiguration(
    _folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    // By default only a window's first session opens the console, and a later one's output goes unseen.
    const configuration = { internalConsoleOptions: "openOnSessionStart", ...given, type: "tgc" };
    if (given.program !== undefined) return configuration;
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isServed(document)) {
      void vscode.window.showInformationMessage(NOT_SERVED);
      return undefined;
    }
    const filled = await configurationFor(document);
    return filled && { ...filled, ...configuration };
  }

  async resolveDebugConfigurationWithSubstitutedVariables(
    folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    const file = path.resolve(startingFolder(given, folder) ?? "", String(given.program));
    // Flags such as `--arg` describe a launch of their own.
    const hasFlags = Array.isArray(given.args) && given.args.length > 0;
    if (hasFlags || path.extname(file) !== ".py") return given;
    try {
      if (!isScript(await vscode.workspace.openTextDocument(file))) return given;
      const capture = await this.runner.capture(file);
      return capture && { ...given, program: capture.folder };
    } catch (error) {
      void tell(reasonFor(error));
      return undefined;
    }
  }

  createDebugAdapterDescriptor(session: vscode.DebugSession): vscode.DebugAdapterDescriptor | undefined {
    const program = this.server.findProgram();
    if (program === undefined) return undefined;
    const cwd = startingFolder(session.configuration, session.workspaceFolder);
    return new vscode.DebugAdapterExecutable(program, ["dap"], cwd === undefined ? {} : { cwd });
  }

  /** A run that neither prints nor stops would look as if F5 had done nothing. */
  createDebugAdapterTracker(session: vscode.DebugSession): vscode.DebugAdapterTracker {
    let isSilent = true;
    return {
      onDidSendMessage({ event }: { event?: string }) {
        if (event === "output" || event === "stopped") isSilent = false;
        if (event !== "exited" || !isSilent) return;
        const note = `${session.name} ran to its end with no finding. To stop in a kernel, set a breakpoint with F9.`;
        vscode.debug.activeDebugConsole.appendLine(note);
      },
    };
  }
}

async function configurationFor(document: vscode.TextDocument): Promise<vscode.DebugConfiguration | undefined> {
  const program = await saveWithImports(document);
  if (program === undefined) return undefined;
  return { type: "tgc", request: "launch", name: path.basename(program), program };
}

function startingFolder({ cwd }: vscode.DebugConfiguration, folder: vscode.WorkspaceFolder | undefined): string | undefined {
  return typeof cwd === "string" ? cwd : folder?.uri.fsPath;
}
