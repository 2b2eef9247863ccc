// Which launch and block do hovers show? The server knows; the status bar tells, and two questions change it.

import * as vscode from "vscode";
import { isServed, watchServed } from "./documents";
import { blockCount, describeFocus, nameBlock, nameLaunch, parseBlock } from "./grid";
import { focusRequest, type Launch, launchesRequest, type Size } from "./protocol";
import type { Server } from "./server";

/** A grid with more blocks than this is typed in, not picked from a list. */
const LISTED_BLOCKS = 1024;

export class FocusPicker implements vscode.Disposable {
  private readonly status = vscode.window.createStatusBarItem("tgc.focus", vscode.StatusBarAlignment.Right, 100);
  private readonly listeners: vscode.Disposable[];
  private updates = 0;

  constructor(private readonly server: Server) {
    this.status.name = "tgc: Launch and Block";
    this.status.tooltip = "Choose the launch and block whose values hovers show";
    this.status.command = "tgc.chooseFocus";
    this.listeners = [
      server.onDidStart(() => this.updateStatus()),
      watchServed(() => void this.updateStatus()),
      // New diagnostics are the sign that a run has ended, and its launches may differ.
      vscode.languages.onDidChangeDiagnostics(async ({ uris }) => {
        const active = vscode.window.activeTextEditor?.document.uri.toString();
        if (uris.some((uri) => uri.toString() === active)) await this.updateStatus();
      }),
    ];
  }

  async choose(document: vscode.TextDocument): Promise<void> {
    const { launches } = await this.server.ask(launchesRequest, document, {});
    if (launches.length === 0) {
      void vscode.window.showInformationMessage("No kernel has run. Fix any errors, and launch one in this file.");
      return;
    }
    const choice = await pickLaunch(launches);
    if (!choice) return;
    const block = await pickBlock(choice.blocks);
    if (block === undefined) return;
    await this.server.ask(focusRequest, document, { launch: choice.launch, block });
    await this.updateStatus();
  }

  dispose(): void {
    vscode.Disposable.from(this.status, ...this.listeners).dispose();
  }

  private async updateStatus(): Promise<void> {
    const update = ++this.updates;
    const document = vscode.window.activeTextEditor?.document;
    const answer =
      document && isServed(document)
        ? await this.server.ask(launchesRequest, document, {}).catch(() => undefined)
        : undefined;
    if (update !== this.updates) return;
    if (answer) {
      this.status.text = `$(eye) ${describeFocus(answer)}`;
      this.status.show();
    } else {
      this.status.hide();
    }
  }
}

async function pickLaunch(launches: Launch[]): Promise<{ launch: number | null; blocks: Size } | undefined> {
  const firsts = new Map(launches.toReversed().map(({ kernel, blocks }) => [kernel, blockCount(blocks)]));
  const largest: Size = [Math.max(...firsts.values()), 1, 1];
  const choices = [
    { label: "The first launch of each kernel", launch: null, blocks: largest },
    ...launches.map((launch) => ({
      label: `Launch ${String(launch.index)}`,
      description: nameLaunch(launch),
      launch: launch.index,
      blocks: launch.blocks,
    })),
  ];
  return vscode.window.showQuickPick(choices, { title: "Which launch should hovers show?", matchOnDescription: true });
}

async function pickBlock(blocks: Size): Promise<number | undefined> {
  const title = "Which block should hovers show?";
  const count = blockCount(blocks);
  if (count === 1) return 0;
  if (count <= LISTED_BLOCKS) {
    const choices = Array.from({ length: count }, (_, block) => ({ label: `Block ${nameBlock(block, blocks)}`, block }));
    return (await vscode.window.showQuickPick(choices, { title }))?.block;
  }
  const prompt = `Type a block from ${nameBlock(0, blocks)} to ${nameBlock(count - 1, blocks)}.`;
  const validateInput = (text: string) => (parseBlock(text, blocks) === undefined ? prompt : undefined);
  const text = await vscode.window.showInputBox({ title, prompt, validateInput });
  return text === undefined ? undefined : parseBlock(text, blocks);
}
