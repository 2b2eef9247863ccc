// Builds tgc.vsix: `npm run package`, or `npm run package -- PATH/TO/tgc` to bundle that binary for this platform.

import fs from "node:fs";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

// npm moves to the extension's folder, but a relative path starts where the user typed it.
const binary = process.argv[2] && path.resolve(process.env.INIT_CWD ?? ".", process.argv[2]);
if (binary && !fs.statSync(binary, { throwIfNoEntry: false })?.isFile()) {
  console.error(`There is no file ${binary} to bundle. Build it with \`cargo build --release\`.`);
  process.exit(2);
}

process.chdir(path.join(import.meta.dirname, ".."));
fs.rmSync("bin", { recursive: true, force: true });
if (binary) {
  fs.cpSync(binary, process.platform === "win32" ? "bin/tgc.exe" : "bin/tgc", { dereference: true });
}
fs.copyFileSync("../../LICENSE", "LICENSE");
await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
await createVSIX({
  packagePath: "tgc.vsix",
  dependencies: false,
  allowMissingRepository: true,
  allowUnusedFilesPattern: true,
  target: binary ? `${process.platform}-${process.arch}` : undefined,
});
