// Are the parts that need no editor right? These find `tgc`, tell scripts from other Python, read captures, and name blocks.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { transformSync } from "esbuild";

const { locate } = await importSource("locate.ts");
const { importsCuda } = await importSource("imports.ts");
const { currentCapture, prepareCapture } = await importSource("capture.ts");
const { describeFocus, nameBlock, nameLaunch, parseBlock, viewFlags } = await importSource("grid.ts");

test("tgc is found in the setting, then the bundle, then PATH", (context) => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "tgc-locate-"));
  context.after(() => fs.rmSync(root, { recursive: true }));
  const install = (name, mode = 0o755) => {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, "", { mode });
    return file;
  };
  const searchPath = [`${root}/plain`, `${root}/tools`].join(path.delimiter);
  const usual = [`${root}/bin/tgc`, "tgc"];
  const find = (places) => locate({ setting: "", workspace: root, usual, searchPath, ...places });

  install("plain/tgc", 0o644);
  assert.equal(find(), undefined);
  const onPath = install("tools/tgc");
  assert.equal(find(), onPath);
  assert.equal(find({ searchPath: path.relative(".", `${root}/tools`) }), undefined);
  const bundled = install("bin/tgc");
  assert.equal(find(), bundled);

  const own = install("my build/tgc");
  assert.equal(find({ setting: own }), own);
  assert.equal(find({ setting: "my build/tgc" }), own);
  assert.equal(find({ setting: "tgc" }), onPath);
  assert.equal(find({ setting: "my build/tgc", workspace: undefined }), undefined);
  assert.equal(find({ setting: path.dirname(own) }), undefined);
});

test("a Python file is ours if it imports numba.cuda or tgc, in any way", () => {
  const { ours, others } = JSON.parse(fs.readFileSync(path.join(import.meta.dirname, "../../imports.json"), "utf8"));
  for (const text of ours) assert.ok(importsCuda(text), text);
  for (const text of others) assert.ok(!importsCuda(text), text);
});

test("a capture serves until its script changes, and a module has that of the script that used it", async (context) => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "tgc-capture-"));
  context.after(() => fs.rmSync(root, { recursive: true }));
  const write = (name, text, seconds) => {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    fs.utimesSync(file, seconds, seconds);
    return file;
  };
  const files = [{ path: "../../lib/sums.py" }, { path: null }];
  const kernels = ["add", "sum"].map((name) => ({ files, functions: [{ name }, { name: "helper" }] }));
  const grid = { blocks: [2, 1, 1], threads: [4, 1, 1] };
  const index = JSON.stringify({ kernels, launches: [{ kernel: 1, ...grid }] });

  const module = write("lib/sums.py", "", 10);
  write("lib/.tgc/sums.py/capture.json", JSON.stringify({ kernels: [], launches: [] }), 20);
  const script = write("main.py", "", 10);
  assert.equal(await currentCapture(script), undefined);
  assert.equal(await currentCapture(module), undefined);

  write(".tgc/main.py/capture.json", index, 20);
  write(".tgc/older.py/capture.json", index, 15);
  assert.deepEqual((await currentCapture(script)).launches, [{ index: 0, kernel: "sum", ...grid }]);
  assert.equal((await currentCapture(module)).folder, path.join(root, ".tgc/main.py"));
  write("main.py", "", 30);
  assert.equal(await currentCapture(script), undefined);

  const rule = write(".tgc/.gitignore", "*.bin\n", 10);
  await prepareCapture(script);
  assert.equal(fs.readFileSync(rule, "utf8"), "*.bin\n");
});

test("launches and blocks show the axes that they use", () => {
  assert.equal(nameLaunch({ kernel: "k", blocks: [3, 1, 1], threads: [1, 4, 1] }), "k[3, (1, 4)]");
  assert.equal(nameBlock(0, [1, 1, 1]), "0");
  assert.equal(nameBlock(5, [3, 2, 1]), "(2, 1)");
});

test("a block's name reads back, and one outside the grid is refused", () => {
  const blocks = [2, 3, 4];
  for (let block = 0; block < 24; block++) assert.equal(parseBlock(nameBlock(block, blocks), blocks), block);
  assert.equal(parseBlock(" 23 ", blocks), 23);
  for (const text of ["", "24", "-1", "1.5", "2, 0", "0, 3", "0, 0, 4", "0, 0, 0, 0"]) {
    assert.equal(parseBlock(text, blocks), undefined, text);
  }
});

function importSource(name) {
  const source = fs.readFileSync(path.join(import.meta.dirname, "../src", name), "utf8");
  return import(`data:text/javascript,${encodeURIComponent(transformSync(source, { loader: "ts" }).code)}`);
}

test("the status bar and a recording name the launch and block that hovers show", () => {
  const launches = [
    { index: 0, kernel: "add", blocks: [1, 1, 1], shownBlock: 0 },
    { index: 1, kernel: "sum", blocks: [2, 2, 1], shownBlock: null },
    { index: 2, kernel: "sum", blocks: [1, 2, 1], shownBlock: 1 },
  ];
  assert.equal(describeFocus({ launches, focus: { launch: 2, block: 3 } }), "Launch 2, block (0, 1)");
  assert.equal(describeFocus({ launches, focus: { launch: 7, block: 3 } }), "Launch 0, block 0, and 1 more");
  const flags = (kernel) => viewFlags({ launches, focus: { launch: 2, block: 1 } }, kernel)?.join(" ");
  assert.equal(flags("sum"), "--launch 2 --block 1");
  assert.equal(flags("add"), "--launch 0 --block 0");
  assert.equal(flags("idle"), undefined);
});
