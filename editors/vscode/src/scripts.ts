// How does a Python file reach the server? A selector cannot look at a file's text, so each script is registered with
// the client by its own path, for as long as it has the import.

import * as vscode from "vscode";
import {
  CodeActionRequest,
  CodeLensRequest,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  type DynamicFeature,
  type FeatureState,
  HoverRequest,
  InlayHintRequest,
  type LanguageClient,
  type StaticFeature,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";
import { isScript } from "./documents";

export class ScriptFeature implements StaticFeature {
  /** The scripts' URIs, which are also the ids of their registrations. Absent while the server is not running. */
  private registered: Set<string> | undefined;

  constructor(private readonly client: LanguageClient) {}

  update(): void {
    const registered = this.registered;
    if (!registered) return;
    const scripts = new Map(vscode.workspace.textDocuments.filter(isScript).map(({ uri }) => [uri.toString(), uri]));
    for (const id of registered) {
      if (scripts.has(id)) continue;
      for (const feature of this.features()) feature.unregister(id);
      registered.delete(id);
    }
    for (const [id, { scheme, fsPath }] of scripts) {
      if (registered.has(id)) continue;
      // VS Code tries a pattern as a whole path first, so one with brackets needs no escapes.
      const documentSelector = [{ language: "python", scheme, pattern: fsPath }];
      const registerOptions = { documentSelector, syncKind: TextDocumentSyncKind.Incremental };
      for (const feature of this.features()) feature.register({ id, registerOptions });
      registered.add(id);
    }
  }

  initialize(): void {
    this.registered = new Set();
    this.update();
  }

  clear(): void {
    this.registered = undefined;
  }

  fillClientCapabilities(): void {}

  getState(): FeatureState {
    return { kind: "static" };
  }

  /** Only those that VS Code adds to a Python extension's. Our colours or rename would take the place of its own. */
  private features(): DynamicFeature<object>[] {
    return [
      this.client.getFeature(DidOpenTextDocumentNotification.method),
      this.client.getFeature(DidChangeTextDocumentNotification.method),
      this.client.getFeature(DidCloseTextDocumentNotification.method),
      this.client.getFeature(HoverRequest.method),
      this.client.getFeature(InlayHintRequest.method),
      this.client.getFeature(CodeActionRequest.method),
      this.client.getFeature(CodeLensRequest.method),
    ];
  }
}
