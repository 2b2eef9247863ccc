// Do the conformance cases print under WebAssembly just what they print natively?
// It needs a built site in $TGC_PLAYGROUND or `dist/`, and `tgc` in $TGC or the debug build.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { ROOT, SITE } from "./site.mjs";

const TGC = path.resolve(process.env.TGC ?? path.join(ROOT, "target/debug/tgc"));

const { outputFiles } = await build({ entryPoints: [path.join(ROOT, "playground/src/module.ts")], format: "esm", write: false });
const { instantiate } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
let printed = "";
const ask = await instantiate(await WebAssembly.compile(fs.readFileSync(path.join(SITE, "tgc.wasm"))), (text) => (printed += text));

/** The findings in a terminal's text, in an order that does not depend on their severity. */
const findingsIn = (text) => text.replace(/^For an example with its fix.*/m, "").split(/^(?=(?:error|warning|note)\[)/m).map((it) => it.trim()).filter(Boolean).sort();

for (const [group, extension] of [["programs", ".tk"], ["faults", ".tk"], ["assembly", ".tgpu"]]) {
  test(`the ${group} give the native output and findings`, () => {
    const folder = path.join(ROOT, "tests/cases", group);
    const cases = fs.readdirSync(folder).filter((name) => name.endsWith(extension)).map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]);
    // The playground has no flags.
    const plain = cases.filter(([, text]) => !text.includes("# flags:"));
    assert.ok(plain.length >= 10);
    for (const [main, text] of plain) {
      const native = spawnSync(TGC, ["run", main], { cwd: folder, encoding: "utf8" });
      printed = "";
      const { answer, refusal, crash } = ask({ program: { main, files: { [main]: text }, optimise: true }, question: { ask: "run" } });
      assert.equal(crash, undefined, main);
      assert.equal(printed, native.stdout, main);
      assert.equal(answer?.ok ?? false, native.status === 0, main);
      const told = refusal ?? answer.findings.map((it) => it.text).join("");
      assert.deepEqual(findingsIn(told), findingsIn(native.stderr.replace(/^note: nothing launched.*/m, "")), main);
    }
  });
}

test("places are counted as JavaScript counts them", () => {
  const text = '\ufeffprint("é😀", missing)\n';
  const { answer } = ask({ program: { main: "a.tk", files: { "a.tk": text }, optimise: false }, question: { ask: "problems", run: true } });
  assert.deepEqual(answer.map(({ code, range }) => [code, text.slice(...range)]), [["unknown-name", "missing"]]);
});

test("a flood of output is cut", () => {
  printed = "";
  const files = { "a.tk": 'for i in range(100000):\n    print("ééééé", i)\n' };
  assert.ok(ask({ program: { main: "a.tk", files, optimise: true }, question: { ask: "run" } }).answer.ok);
  assert.ok(printed.length < 300_000 && printed.endsWith("\n(the rest is left out)\n"));
});
