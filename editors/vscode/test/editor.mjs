// Does the packaged extension work in real VS Code? One student's sitting, in order: each step builds on the last.

import assert from "node:assert/strict";
import { after, before } from "node:test";
import { Workbench } from "./workbench.mjs";

// A shell would trip over this name.
const FILE = "it's $a race.tk";
const SOURCE = '.monaco-editor[data-uri$=".tk"]';
const ASSEMBLY = '.monaco-editor[data-uri^="tgc-assembly:"]';
const PROBLEM = ".markers-panel .monaco-list-row";

const code = new Workbench();

before(() =>
  code.start({
    files: { [FILE]: "", "idle.tk": "@kernel\ndef idle(a):\n    a[0] = 1\n" },
    machineSettings: { "tgc.path": "/no/such/tgc" },
  }),
);
after(() => code.close());

code.step("with a wrong path it says how to install tgc, and with none it starts the bundled one", async () => {
  await code.open(FILE);
  await code.see(".notification-toast", "cargo install");
  code.configure({});
  await code.see(".statusbar-item", "No launch");
  await code.command("Notifications: Clear All Notifications");
});

code.step("Enter after a whole word starts a line, though suggestions are showing", async () => {
  await code.goTo(1, 1);
  await code.page.keyboard.type("@kernel\ndef tally(total):");
  // VS Code indents only after a line that it has had time to colour.
  await code.see(`${SOURCE} .view-line span span`, /^def$/);
  await code.page.keyboard.type("\nshare = 4 * grid(1) + 1\ntotal[0] += share");
  await code.see(".suggest-widget .monaco-list-row.focused", "share");
  await code.press("Enter");
  await code.see(".statusbar-item", "Ln 5, Col 5");
});

code.step("a racy kernel gets a squiggle and an entry in Problems", async () => {
  await code.press("Backspace");
  await code.page.keyboard.type('\ntotal = zeros(1, int32)\ntally[2, 4](total)\nprint("total is", total[0])\n');
  await code.press("Control+Shift+M");
  await code.see(PROBLEM, /race on `total\[0\]`.*data-race.*Ln 4/);
  await code.see(`${SOURCE} .squiggly-error`);
});

code.step("a divergent value stands out, and a uniform one does not", async () => {
  await code.see(`${SOURCE} .view-line .mtki.mtkb`, "share");
  assert.equal(await code.find(`${SOURCE} .view-line .mtki`, "total").count(), 0);
});

code.step("a hover gives each thread's value", async () => {
  await seeShares([1, 5, 9, 13]);
});

code.step("the quick fix removes the problem", async () => {
  await code.quickFix(4, 7, "atomic.add");
  await code.see(`${SOURCE} .view-line`, /atomic\.add\(total,\s0,\sshare\)/);
  await code.see(".markers-panel", "No problems have been detected");
  await code.seeNo(`${SOURCE} .squiggly-error`);
});

code.step("choosing another block changes the hover", async () => {
  await (await code.see(".statusbar-item", "Launch 0")).click();
  await code.pick("tally[2, 4]");
  await code.pick("Block 1");
  await code.see(".statusbar-item", "Launch 0, block 1");
  await seeShares([17, 21, 25, 29]);
});

code.step("Run saves the file and shows its output", async () => {
  await code.command("tgc: Run");
  await code.see(".xterm-rows", /total\sis\s120/);
  await code.command("View: Toggle Panel Visibility");
});

code.step("F5 stops on a breakpoint with no launch.json, and steps back", async () => {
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

code.step("F5 with no breakpoint shows the output, also in a later session", async () => {
  await code.command("Remove All Breakpoints");
  await code.goTo(1, 1);
  await code.seeNo(".repl");
  await code.press("F5");
  await code.see(".repl .monaco-list-row", /total\sis\s120/);
  await code.command("View: Toggle Panel Visibility");
});

code.step("the lens opens the recording beside the file, which gets another block on demand", async () => {
  await (await code.see(".codelens-decoration a", /Show\sRecording/)).click();
  await code.see(".tab", "Recording of tally");
  const page = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await page.locator("#position", { hasText: /step/i }).waitFor();
  await page.locator("#subtitle", { hasText: "block 1" }).waitFor();
  await page.locator("#to-run").click();
  await page.locator("#position", { hasText: "2 of 2 blocks" }).waitFor();
  await page.locator("#grid").click({ position: { x: 10, y: 10 } });
  await page.locator("#subtitle", { hasText: "block 0" }).waitFor();
  await code.page.locator(".tab", { hasText: FILE }).first().click();
  await code.see(`${SOURCE}.focused`);
  await code.command("View: Close Editors in Other Groups");
});

code.step("the assembly follows the cursor and the edits", async () => {
  await code.goTo(4, 5);
  await code.command("tgc: Show Assembly");
  await seeHighlight("ATOMADD", true);
  await code.goTo(3, 13);
  await seeHighlight("POS", true);
  await seeHighlight("ATOMADD", false);
  await code.page.keyboard.type("77");
  await code.see(`${ASSEMBLY} .view-line`, /,\s774\b/);
});

code.step("Restart Server brings a server that checks the file again", async () => {
  await code.command("tgc: Restart Server");
  await code.see(".statusbar-item", "Launch 0, block 0");
  await code.goTo(3, 13);
  await code.page.keyboard.type("oops + ");
  await code.see(`${SOURCE} .squiggly-error`);
  await code.see(`${ASSEMBLY} .view-line`, /Out\sof\sdate/);
});

code.step("Show Recording with no launch says so in a plain notification", async () => {
  await code.command("View: Show Explorer");
  await code.open("idle.tk");
  await code.see(".codelens-decoration a", /Show\sAssembly/);
  await code.command("tgc: Show Recording");
  await code.see(".notification-toast", /No recording: the program launches no kernel, so there is nothing to show\./);
});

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
