// What does the extension add to VS Code? It starts the language server and joins each command to the part that serves it.

import * as vscode from "vscode";
import { Asker } from "./ask";
import { AssemblyView } from "./assembly";
import { Debugger } from "./debug";
import { FocusPicker } from "./focus";
import { RecordingView } from "./recording";
import { Runner } from "./run";
import { Server } from "./server";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const started = new Server(context.extensionPath);
  server = started;
  const runner = new Runner(started);
  const assembly = new AssemblyView(started);
  const focus = new FocusPicker(started);
  const debugging = new Debugger(started);
  const recording = new RecordingView(started);
  const asker = new Asker(started);
  context.subscriptions.push(
    started,
    assembly,
    focus,
    recording,
    asker,
    vscode.commands.registerCommand("tgc.ask", () => asker.ask()),
    vscode.debug.registerDebugConfigurationProvider("tgc", debugging),
    vscode.debug.registerDebugAdapterDescriptorFactory("tgc", debugging),
    documentCommand("tgc.debug", (document) => debugging.start(document)),
    documentCommand("tgc.showRecording", (document, kernel) =>
      recording.show(document, typeof kernel === "string" ? kernel : undefined),
    ),
    vscode.commands.registerCommand("tgc.restartServer", () => started.restart()),
    documentCommand("tgc.chooseFocus", (document) => focus.choose(document)),
    documentCommand("tgc.showAssembly", (document, line) =>
      assembly.show(document, typeof line === "number" ? line : undefined),
    ),
    documentCommand("tgc.run", (document, flags) => runner.run(document, Array.isArray(flags) ? flags.map(String) : [])),
  );
  await started.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

/** A code lens names its document in a string, a menu in a `Uri`, and the palette not at all. */
function documentCommand(
  name: string,
  action: (document: vscode.TextDocument, ...details: unknown[]) => Promise<void>,
): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (target?: string | vscode.Uri, ...details: unknown[]) => {
    const uri = typeof target === "string" ? vscode.Uri.parse(target) : target;
    const document = uri ? await vscode.workspace.openTextDocument(uri) : vscode.window.activeTextEditor?.document;
    if (document && Server.serves(document)) {
      await action(document, ...details);
    } else {
      void vscode.window.showInformationMessage("Open a .tk or .tgpu file first.");
    }
  });
}
