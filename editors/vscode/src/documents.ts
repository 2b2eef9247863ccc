// Which documents are tgc's? Those in its own languages, and scripts: Python files that import `numba.cuda` or `tgc`.

import * as vscode from "vscode";
import { importsCuda } from "./imports";

const inLanguage = (language: string) => ["file", "untitled"].map((scheme) => ({ language, scheme }));
export const OWN_LANGUAGES = ["tk", "tgpu"].flatMap(inLanguage);
const PYTHON = inLanguage("python");
const TYPING_PAUSE_MS = 200;

export const NOT_SERVED = "Open a .tk or .tgpu file first, or a Python file that imports numba.cuda or tgc.";

const verdicts = new WeakMap<vscode.TextDocument, { version: number; isScript: boolean }>();

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(OWN_LANGUAGES, document) > 0 || isScript(document);
}

export function isPython(document: vscode.TextDocument): boolean {
  return vscode.languages.match(PYTHON, document) > 0;
}

export function isScript(document: vscode.TextDocument): boolean {
  if (!isPython(document)) return false;
  let verdict = verdicts.get(document);
  if (verdict?.version !== document.version) {
    verdict = { version: document.version, isScript: importsCuda(document.getText()) };
    verdicts.set(document, verdict);
  }
  return verdict.isScript;
}

/** Calls `listener` soon after the served documents may have changed, and never inside the event that changed them. */
export function watchServed(listener: () => void): vscode.Disposable {
  let pause = setTimeout(listener);
  const callAfter = (delay: number) => {
    clearTimeout(pause);
    pause = setTimeout(listener, delay);
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(() => callAfter(0)),
    vscode.workspace.onDidCloseTextDocument(() => callAfter(0)),
    vscode.window.onDidChangeActiveTextEditor(() => callAfter(0)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (isPython(document)) callAfter(TYPING_PAUSE_MS);
    }),
    { dispose: () => clearTimeout(pause) },
  );
}

/** Sets the keys that the `when` clauses of package.json read. */
export function updateMenus(): void {
  const served = vscode.workspace.textDocuments.filter(isServed).map(({ uri }) => uri);
  const active = vscode.window.activeTextEditor?.document;
  void vscode.commands.executeCommand("setContext", "tgc.documents", served);
  void vscode.commands.executeCommand("setContext", "tgc.isScriptActive", active !== undefined && isScript(active));
}
