// Are the parts that need no editor right? These find `tgc`, and name and read blocks.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { transformSync } from "esbuild";

const { locate } = await importSource("locate.ts");
const { nameBlock, nameLaunch, parseBlock, viewFlags } = await importSource("grid.ts");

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
  const find = (places) => locate({ setting: "", workspace: root, extension: root, searchPath, ...places });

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

test("a recording is of the chosen launch and block, where they suit the kernel", () => {
  const launches = ["add", "sum", "sum"].map((kernel, index) => ({ index, kernel, blocks: [index + 1, 1, 1] }));
  const flags = (kernel) => viewFlags({ launches, focus: { launch: 2, block: 1 } }, kernel)?.join(" ");
  assert.equal(flags("sum"), "--launch 2 --block 1");
  assert.equal(flags("add"), "--launch 0 --block 0");
  assert.equal(flags("idle"), undefined);
});
