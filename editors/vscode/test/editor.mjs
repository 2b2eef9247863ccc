// Does the packaged extension work in real VS Code? One student's sitting, in order: each step builds on the last.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { EXTENSION, TGC, Workbench } from "./workbench.mjs";

// A shell would trip over this name.
const FILE = "it's $a race.tk";
const RACY_PROGRAM = `@kernel
def tally(total):
    share = 4 * grid(1) + 1
    total[0] += share

total = zeros(1, int32)
tally[2, 4](total)
print("total is", total[0])
`;
const SOURCE = '.monaco-editor[data-uri$=".tk"]';
const ASSEMBLY = '.monaco-editor[data-uri^="tgc-assembly:"]';
const PROBLEM = ".markers-panel .monaco-list-row";
const EVIDENCE = path.join(EXTENSION, "test-results");

const code = new Workbench();
let hasFailed = false;

before(async () => {
  fs.rmSync(EVIDENCE, { recursive: true, force: true });
  await code.start({ files: { [FILE]: "" }, program: `${TGC}-missing` });
});
after(() => code.close());

step("without tgc, it says how to install it, and starts once the setting is right", async () => {
  await code.open(FILE);
  await code.see(".notification-toast", "cargo install");
  code.setProgram(TGC);
  await code.see(".statusbar-item", "First launch, block 0");
  await code.command("Notifications: Clear All Notifications");
});

step("a racy kernel gets a squiggle and an entry in Problems", async () => {
  await code.goTo(1, 1);
  await code.page.keyboard.type(RACY_PROGRAM);
  await code.press("Control+Shift+M");
  await code.see(PROBLEM, /race on `total\[0\]`.*data-race.*Ln 4/);
  await code.see(`${SOURCE} .squiggly-error`);
});

step("a divergent value stands out, and a uniform one does not", async () => {
  await code.see(`${SOURCE} .view-line .mtki.mtkb`, "share");
  assert.equal(await code.find(`${SOURCE} .view-line .mtki`, "total").count(), 0);
});

step("a hover gives each thread's value", async () => {
  await seeShares([1, 5, 9, 13]);
});

step("the quick fix removes the problem", async () => {
  await code.quickFix(4, 7, "atomic.add");
  await code.see(`${SOURCE} .view-line`, /atomic\.add\(total,\s0,\sshare\)/);
  await code.see(".markers-panel", "No problems have been detected");
  await code.seeNo(`${SOURCE} .squiggly-error`);
});

step("choosing another block changes the hover", async () => {
  await (await code.see(".statusbar-item", "First launch")).click();
  await code.pick("tally[2, 4]");
  await code.pick("Block 1");
  await code.see(".statusbar-item", "Launch 1, block 1");
  await seeShares([17, 21, 25, 29]);
});

step("Run saves the file and shows its output", async () => {
  await code.command("tgc: Run");
  await code.see(".xterm-rows", /total\sis\s120/);
  await code.command("View: Toggle Panel Visibility");
});

step("F5 stops on a breakpoint with no launch.json, and steps back", async () => {
  await code.goTo(4, 5);
  await code.press("F9");
  await code.see(`${SOURCE} .codicon-debug-breakpoint`);
  await code.press("F5");
  await code.see(".debug-call-stack .monaco-list-row", /tally.*4:\d/);
  await code.see(".debug-variables .monaco-list-row", /share.*1/);
  await (await code.see('.debug-toolbar [aria-label^="Step Back"]')).click();
  await code.see(".debug-call-stack .monaco-list-row", /tally.*3:\d/);
  await code.press("Shift+F5");
  await code.seeNo(".debug-toolbar");
  await code.command("View: Toggle Panel Visibility");
});

step("the lens opens the recording beside the file", async () => {
  await (await code.see(".codelens-decoration a", /Show\sRecording/)).click();
  await code.see(".tab", "Recording of tally");
  const page = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await page.locator("#position", { hasText: /step/i }).waitFor();
  await code.see(SOURCE);
  await code.command("View: Close Editors in Other Groups");
});

step("the assembly follows the cursor and the edits", async () => {
  await code.goTo(4, 5);
  await code.command("tgc: Show Assembly");
  await seeHighlight("ATOMADD", true);
  await code.goTo(3, 13);
  await seeHighlight("POS", true);
  await seeHighlight("ATOMADD", false);
  await code.page.keyboard.type("77");
  await code.see(`${ASSEMBLY} .view-line`, /,\s774\b/);
});

step("Restart Server brings a server that checks the file again", async () => {
  await code.command("tgc: Restart Server");
  await code.see(".statusbar-item", "First launch, block 0");
  await code.goTo(3, 13);
  await code.page.keyboard.type("oops + ");
  await code.see(`${SOURCE} .squiggly-error`);
  await code.see(`${ASSEMBLY} .view-line`, /Out\sof\sdate/);
});

function step(name, action) {
  test(name, async (context) => {
    if (hasFailed) return context.skip("an earlier step failed");
    try {
      await action();
    } catch (error) {
      hasFailed = true;
      await code.keepEvidence(EVIDENCE);
      throw error;
    }
  });
}

async function seeShares(values) {
  const hover = await code.hover(3, 6, new RegExp(`share\\s+${values.join("\\s+")}`));
  assert.match(await hover.innerText(), /4 \* threadIdx\.x/);
  await code.press("Escape");
}

/** A highlight is drawn in a layer of its own, in a row at the same height as its line. */
async function seeHighlight(mnemonic, isExpected) {
  const line = await code.see(`${ASSEMBLY} .view-line`, mnemonic);
  const top = await line.evaluate((element) => element.style.top);
  const row = `${ASSEMBLY} .view-overlays > :is([style*="top:${top}"], [style*="top: ${top}"])`;
  const highlight = code.page.locator(`${row} [class*="TextEditorDecorationType"]`);
  await highlight.first().waitFor({ state: isExpected ? "attached" : "detached" });
}
