// How does F5 work with no launch.json? An empty configuration is filled in with the open file, and `tgc dap` does the rest.

import * as path from "node:path";
import * as vscode from "vscode";
import { saveWithImports } from "./run";
import { Server } from "./server";

export class Debugger implements vscode.DebugConfigurationProvider, vscode.DebugAdapterDescriptorFactory {
  constructor(private readonly server: Server) {}

  async start(document: vscode.TextDocument): Promise<void> {
    const configuration = await configurationFor(document);
    if (configuration) await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(document.uri), configuration);
  }

  async resolveDebugConfiguration(
    _folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    if (given.program !== undefined) return given;
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !Server.serves(document)) {
      void vscode.window.showInformationMessage("Open a .tk or .tgpu file first.");
      return undefined;
    }
    const filled = await configurationFor(document);
    return filled && { ...filled, ...given };
  }

  createDebugAdapterDescriptor(session: vscode.DebugSession): vscode.DebugAdapterDescriptor | undefined {
    const program = this.server.findProgram();
    if (program === undefined) return undefined;
    const given: unknown = session.configuration.cwd;
    const cwd = typeof given === "string" ? given : session.workspaceFolder?.uri.fsPath;
    return new vscode.DebugAdapterExecutable(program, ["dap"], cwd === undefined ? {} : { cwd });
  }
}

async function configurationFor(document: vscode.TextDocument): Promise<vscode.DebugConfiguration | undefined> {
  const program = await saveWithImports(document);
  if (program === undefined) return undefined;
  return { type: "tgc", request: "launch", name: path.basename(program), program };
}
