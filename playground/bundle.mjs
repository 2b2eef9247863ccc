// Writes the site: `node bundle.mjs MODULE.wasm DIR`. `scripts/playground` builds that module first.

import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { catalogue } from "./catalogue.mjs";

const [module, out] = process.argv.slice(2).map((it) => path.resolve(it));
const HERE = import.meta.dirname;

const { metafile } = await build({
  absWorkingDir: HERE,
  entryPoints: ["src/main.ts", "src/worker.ts", "src/style.css", "src/index.html"],
  loader: { ".html": "copy" },
  define: { CATALOGUE: JSON.stringify(JSON.stringify(catalogue())) },
  outdir: out,
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: "es2023",
  chunkNames: "[name]-[hash]",
});
fs.copyFileSync(module, path.join(out, "tgc.wasm"));
fs.chmodSync(path.join(out, "tgc.wasm"), 0o644);

const packages = new Set(Object.keys(metafile.inputs).flatMap((input) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
const licences = ["..", ...packages].map((folder) => {
  const files = fs.readdirSync(path.join(HERE, folder)).filter((name) => /^licen[cs]e/i.test(name));
  const texts = files.map((name) => fs.readFileSync(path.join(HERE, folder, name), "utf8"));
  return `== ${folder === ".." ? "tgc" : folder.replace("node_modules/", "")}\n\n${texts.join("\n") || "See the notice at the end of its script.\n"}`;
});
fs.writeFileSync(path.join(out, "licences.txt"), licences.join("\n"));
