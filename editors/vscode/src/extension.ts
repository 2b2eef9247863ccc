// What does the extension add to VS Code? It joins each command to the part that serves it.

import * as vscode from "vscode";
import { Asker } from "./ask";
import { AssemblyView } from "./assembly";
import { Debugger } from "./debug";
import { isServed, NOT_SERVED, updateMenus, watchServed } from "./documents";
import { FocusPicker } from "./focus";
import { reasonFor, tell } from "./messages";
import { RecordingView } from "./recording";
import { Runner } from "./run";
import { Server } from "./server";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const started = new Server(context.extensionPath);
  server = started;
  const runner = new Runner(started);
  const assembly = new AssemblyView(started);
  const focus = new FocusPicker(started);
  const debugging = new Debugger(started, runner);
  const recording = new RecordingView(started, runner);
  const asker = new Asker(started);
  context.subscriptions.push(
    started,
    assembly,
    focus,
    recording,
    asker,
    watchServed(updateMenus),
    vscode.commands.registerCommand("tgc.ask", () => asker.ask()),
    vscode.debug.registerDebugConfigurationProvider("tgc", debugging),
    // This type is only the offer that F5 makes in a script. Were it part of `tgc`, every Python file would get it.
    vscode.debug.registerDebugConfigurationProvider("tgc-script", debugging),
    vscode.debug.registerDebugAdapterTrackerFactory("tgc", debugging),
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
    if (document && isServed(document)) {
      await action(document, ...details).catch((error: unknown) => void tell(reasonFor(error)));
    } else {
      void vscode.window.showInformationMessage(NOT_SERVED);
    }
  });
}
