// Do the grammars give the right scopes? Each case is run through the tokeniser that VS Code uses.

import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (name) => fs.readFileSync(createRequire(import.meta.url).resolve(name));
await oniguruma.loadWASM(read("vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(read(`../syntaxes/${scope.replace("source.", "")}.tmLanguage.json`)),
});

// Each case is a text, and how the innermost scope starts for some of its tokens. `source` means no scope.
const CASES = {
  tk: [
    ["@cuda.jit\ndef add(a):", { "@cuda.jit": "entity.name.function", def: "storage", add: "entity.name.function" }],
    ["x2 = threadIdx.x + 1.5e-3", { x2: "source", threadIdx: "variable.language", "1.5e-3": "constant.numeric" }],
    ["if not a @ b: syncthreads()", { if: "keyword.control", "@": "keyword.operator", syncthreads: "keyword.control" }],
    ["zeros(0xFF, int32)", { zeros: "entity.name.function", "0xFF": "constant.numeric", int32: "support.type" }],
    ["match k:\n    case 1 | 2:", { match: "keyword.control", case: "keyword.control" }],
    ["match = a[1:2]", { match: "source" }],
    ['f"a#{x + 7:8.3f}\\n"', { "a#": "string", 7: "constant.numeric", ":8.3f}": "constant.character" }],
    ['"""one\nif two"""\npass', { "if two": "string", pass: "keyword.control" }],
    ['print("open\nreturn', { open: "string", return: "keyword.control" }],
    ["a  # why tgc: allow(unused)", { why: "comment", "tgc: allow(unused)": "keyword" }],
  ],
  tgpu: [
    ["top: add.f32 r0, D1, -1.5f", { "top:": "entity.name", add: "keyword", ".f32": "support.type", r0: "variable" }],
    ["SET D1, -5L @12:5-9 ; note", { "-5L": "constant.numeric", "@12:5-9": "comment", note: "comment" }],
    [";.threads 4\n;... words", { ";.threads": "keyword.control", 4: "constant.numeric", "... words": "comment" }],
    [".kernel add a: int32[:]", { ".kernel": "keyword.control", add: "entity.name.function", int32: "support.type" }],
    ['PRINT "a;b{int32}", R0', { "a;b": "string", "{int32}": "constant.character", R0: "variable" }],
    ["JMP end_if_9\nHALT", { end_if_9: "source", HALT: "keyword" }],
  ],
};

for (const [language, cases] of Object.entries(CASES)) {
  const grammar = await registry.loadGrammar(`source.${language}`);
  for (const [text, expected] of cases) {
    test(`${language}: ${JSON.stringify(text)}`, () => {
      const scopes = innermostScopes(grammar, text);
      for (const [token, scope] of Object.entries(expected)) {
        assert.ok(scopes.get(token)?.startsWith(scope), `${token} is not ${scope} in ${JSON.stringify([...scopes])}`);
      }
    });
  }
}

function innermostScopes(grammar, text) {
  const scopes = new Map();
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    for (const token of tokens) scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1));
    state = ruleStack;
  }
  return scopes;
}
