// How is assembly shown beside its source? As a read-only document, asked for again after each edit, in which the
// instructions of the cursor's line are highlighted.

import * as vscode from "vscode";
import { isServed } from "./documents";
import { reasonFor } from "./messages";
import { assemblyRequest, type Listing } from "./protocol";
import type { Server } from "./server";

const SCHEME = "tgc-assembly";
const TYPING_PAUSE_MS = 150;

export class AssemblyView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  /** By the source's URI: the last assembly that compiled. */
  private readonly listings = new Map<string, Listing>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.rangeHighlightForeground"),
  });
  private readonly listeners: vscode.Disposable[];
  private pause: NodeJS.Timeout | undefined;
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    this.listeners = [
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      server.onDidStart(() => this.refreshSoon()),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === SCHEME) this.follow(vscode.window.activeTextEditor);
        else if (isServed(document)) this.refreshSoon();
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (uri.scheme === SCHEME) this.listings.delete(uri.query);
      }),
    ];
  }

  /** Opens the assembly at the instructions of `line`, or else of the cursor's line. */
  async show(source: vscode.TextDocument, line: number | undefined): Promise<void> {
    if (source.languageId === "tgpu") {
      void vscode.window.showInformationMessage("This file is assembly already.");
      return;
    }
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `${source.uri.path}.tgpu`, query: source.uri.toString() });
    await vscode.window.showTextDocument(uri, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
    const editor = vscode.window.visibleTextEditors.find(({ document }) => document === source);
    this.highlightLine(source, line ?? editor?.selection.active.line ?? 0);
  }

  async provideTextDocumentContent({ query: key }: vscode.Uri): Promise<string> {
    try {
      const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(key));
      const listing = await this.server.ask(assemblyRequest, source, {});
      this.listings.set(key, listing);
      return listing.text;
    } catch (error) {
      // Most keystrokes leave a program that does not compile, so the old text stays, without its outdated lines.
      const text = this.listings.get(key)?.text ?? "";
      this.listings.set(key, { text, lines: [] });
      const reason = reasonFor(error).replaceAll("\n", " ");
      return text === "" ? `; ${reason}\n` : `; Out of date: ${reason}\n${text}`;
    }
  }

  dispose(): void {
    clearTimeout(this.pause);
    vscode.Disposable.from(this.changed, this.highlight, ...this.listeners).dispose();
  }

  /** Refreshes every listing, since the edit may be to a file that its source imports. */
  private refreshSoon(): void {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === SCHEME) this.changed.fire(uri);
      }
    }, TYPING_PAUSE_MS);
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor) this.highlightLine(editor.document, editor.selection.active.line);
  }

  private highlightLine(source: vscode.TextDocument, sourceLine: number): void {
    const key = source.uri.toString();
    const lines = this.listings.get(key)?.lines ?? [];
    const ranges = lines.flatMap((from, line) => (from === sourceLine ? [new vscode.Range(line, 0, line, 0)] : []));
    for (const editor of vscode.window.visibleTextEditors) {
      const { scheme, query } = editor.document.uri;
      if (scheme !== SCHEME || query !== key) continue;
      editor.setDecorations(this.highlight, ranges);
      if (ranges[0]) editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}
