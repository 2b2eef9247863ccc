// How is the user told that something went wrong? In a notification of one line, where a thrown error would open a dialog.

import * as vscode from "vscode";

export function reasonFor(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives the button that was pressed, if any. */
export function tell(problem: string, ...buttons: string[]): Thenable<string | undefined> {
  // A notification makes a link of `[text](scheme:target)`, and a message can quote the user's program.
  return vscode.window.showErrorMessage(problem.replace(/\]\((?=\w+:)/g, "] ("), ...buttons);
}
