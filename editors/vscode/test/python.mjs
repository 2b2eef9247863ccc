// Do Python files work in real VS Code, beside a Python extension? $TGC_PYTHON is an interpreter with the package.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before } from "node:test";
import { createVSIX } from "@vscode/vsce";
import { Workbench } from "./workbench.mjs";

const PYTHON = process.env.TGC_PYTHON;
assert.ok(PYTHON, "Set TGC_PYTHON to the full path of a Python that has the tgc package.");

// Its first line is left for the import.
const OWN_HOST = `
import numpy as np

@cuda.jit
def tally(total):
    share = 4 * cuda.grid(1) + 1
    total[0] += share

total = np.zeros(1, np.int64)
tally[1, 4](total)
print(f"total is {total[0]:,}")
`;

// Only Python can tell this launch's arguments, and with others there is no race. A glob would trip over the name.
const CAPTURED_FILE = "it's [a] count.py";
const CAPTURED = `import json

import numpy as np
from numba import cuda

@cuda.jit
def count(keys, bins):
    key = keys[cuda.grid(1)]
    bins[key] += 1

class Survey:
    answers = json.loads("[3, 1, 3, 2]")

bins = np.zeros(4, np.int32)
count[1, 4](np.array(Survey.answers), bins)
print("bins", bins.tolist())
`;
const SOURCE = '.monaco-editor[data-uri$=".py"]';
const PROBLEM = ".markers-panel .monaco-list-row";

const code = new Workbench();
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "tgc-python-"));
const barePython = { "tgc.python": `${scratch}/bare/bin/python` };

before(async () => {
  execFileSync(PYTHON, ["-m", "venv", "--without-pip", `${scratch}/bare`]);
  const packagePath = `${scratch}/neighbour.vsix`;
  const cwd = path.join(import.meta.dirname, "neighbour");
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  await code.start({
    files: { "own.py": OWN_HOST, [CAPTURED_FILE]: CAPTURED },
    machineSettings: barePython,
    extensions: [packagePath],
    isTrusted: false,
  });
});
after(async () => {
  await code.close();
  fs.rmSync(scratch, { recursive: true });
});

code.step("a Python file without the import starts no server", async () => {
  await code.open("own.py");
  await code.hover(6, 6, "The neighbour's hover");
  await code.press("Escape");
  await code.command("tgc: Restart Server");
  await code.goTo(1, 1);
  assert.equal(code.readLog(), "");
  await code.seeNo(".editor-actions .codicon-play");
});

code.step("once the import is typed, its own host code shows the race", async () => {
  await code.page.keyboard.type("from numba import cuda");
  await code.press("Control+Shift+M");
  await code.see(PROBLEM, /race on `total\[0\]`.*data-race.*Ln 7/);
  await code.see(`${SOURCE} .squiggly-error`);
  await code.see(".editor-actions .codicon-play");
  await code.see('[id="status.editor.mode"]', "Python");
  assert.match(code.readLog(), /Starting .*extensions.tgc\.tgc.*bin.tgc lsp/);
});

code.step("a hover has each thread's value, and the Python extension's text", async () => {
  const hover = await code.hover(6, 6, /share\s+1\s+5\s+9\s+13/);
  assert.match(await hover.innerText(), /The neighbour's hover/);
});

code.step("without the import the race goes, and with it the race is back", async () => {
  await code.press("Escape");
  await code.goTo(1, 1);
  await code.press("Control+/");
  await code.see(".markers-panel", "No problems have been detected");
  await code.seeNo(".codelens-decoration a");
  await code.press("Control+/");
  await code.see(PROBLEM, /data-race.*Ln 7/);
});

code.step("the quick fix removes the race that the host code showed", async () => {
  await code.quickFix(7, 7, "atomic.add");
  await code.see(`${SOURCE} .view-line`, /cuda\.atomic\.add\(total,\s0,\sshare\)/);
  await code.see(".markers-panel", "No problems have been detected");
});

code.step("nothing runs until the folder is trusted", async () => {
  for (const lens of ["Run", /Show\sRecording/]) {
    await (await code.see(".codelens-decoration a", lens)).click();
    await code.see(".notification-toast", "Trust this folder");
    await code.command("Notifications: Clear All Notifications");
    await code.seeNo(".notification-toast");
  }
  await (await code.see(".statusbar-item", "Restricted Mode")).click();
  await (await code.see(".workspace-trust-editor .monaco-button", /^Trust/)).click();
  await code.seeNo(".statusbar-item", "Restricted Mode");
  await (await code.see(".monaco-modal-editor-block .codicon-close")).click();
});

code.step("Run says how to install the package that the setting's Python lacks", async () => {
  await code.open(CAPTURED_FILE);
  await (await code.see(".codelens-decoration a", "Run")).click();
  await code.see(".notification-toast", /lacks the tgc package.*bare.bin.python -m pip install/);
  await code.see(".markers-panel", "No problems have been detected");
});

code.step("Run uses the Python extension's interpreter, and captures out of Git's sight", async () => {
  await code.command("Notifications: Clear All Notifications");
  code.configure({ ...barePython, "python.selected": PYTHON });
  await code.see(".statusbar-item", "Python selected");
  await code.command("tgc: Run");
  await code.see(".xterm-rows", /bins\s\[0,\s1,\s1,/);
  assert.equal(fs.readFileSync(`${code.folder}/.tgc/.gitignore`, "utf8"), "*\n");
});

code.step("the capture shows the race, and its values in a hover", async () => {
  await code.see(`${SOURCE} .squiggly-error`);
  await code.command("View: Focus Problems");
  await code.see(PROBLEM, /race on `bins\[3\]`.*data-race.*Ln 9/);
  const hover = await code.hover(8, 6, /key\s+3\s+1\s+3\s+2/);
  assert.match(await hover.innerText(), /capture/i);
});

code.step("the quick fix removes the race that the capture showed", async () => {
  await code.press("Escape");
  await code.quickFix(9, 7, "atomic.add");
  await code.see(`${SOURCE} .view-line`, /cuda\.atomic\.add\(bins,\skey,\s1\)/);
  await code.see(".markers-panel", "No problems have been detected");
});

code.step("F5 captures the edited script, and stops in its kernel", async () => {
  await code.goTo(12, 28);
  await code.press("Delete", "0");
  await code.goTo(9, 5);
  await code.press("F9");
  await code.see(`${SOURCE} .codicon-debug-breakpoint`);
  await code.press("F5");
  await code.see(".debug-call-stack .monaco-list-row", /count.*9:\d/);
  await code.see(".debug-variables .monaco-list-row", /key\b.*0/);
  await code.see(`${SOURCE} .debug-top-stack-frame-line`);
});

code.step("Debug with nothing to stop at says that the run ended", async () => {
  await code.press("Shift+F5");
  await code.seeNo(".debug-toolbar");
  await code.command("Remove All Breakpoints");
  await code.command("tgc: Debug");
  await code.see(".repl .monaco-list-row", /ran\sto\sits\send/);
});

code.step("the lens opens the recording of the captured launch", async () => {
  await (await code.see(".codelens-decoration a", /Show\sRecording/)).click();
  await code.see(".tab", "Recording of count");
  const page = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await page.locator("#position", { hasText: /step/i }).waitFor();
});
