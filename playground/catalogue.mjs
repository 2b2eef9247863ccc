// Gathers the programs that the playground offers. The course's solutions are not among them.

import fs from "node:fs";
import path from "node:path";

const EXAMPLES = path.join(import.meta.dirname, "../examples");

/** @param {string} file @param {string} name */
const read = (file, name = path.basename(file)) => ({ name, text: fs.readFileSync(file, "utf8") });

/** @param {string} folder @param {RegExp} pattern */
const list = (folder, pattern) =>
  fs.readdirSync(path.join(EXAMPLES, folder)).filter((name) => pattern.test(name)).sort().map((name) => path.join(EXAMPLES, folder, name));

/** @param {string} text */
const capitalised = (text) => text.replace(/^./, (first) => first.toUpperCase());

/** @param {string} name */
const titleOf = (name) => capitalised(path.parse(name).name.replaceAll("_", " "));

/** An example, with the first sentence of its opening comment. @param {{name: string, text: string}} file */
function described(file) {
  const comment = /^(?:[#;].*\n)*/.exec(file.text)[0].replace(/\s*^[#;]\s*/gm, " ");
  const sentence = comment.trim().split(/(?<=\.) /)[0];
  // A heading before a colon would repeat the title.
  return { ...file, title: titleOf(file.name), summary: capitalised(sentence.replace(/^\S+( \S+){0,3}: /, "")) };
}

/** The rows of a README's table that link to a program. @param {string} folder */
function tabled(folder) {
  const rows = read(path.join(EXAMPLES, folder, "README.md")).text.matchAll(/^\| \[(.*?)\]\((\S+\.tk)\) \| (.*?) \|/gm);
  return [...rows].map(([, label, link, summary]) => ({ label, summary, file: path.join(EXAMPLES, folder, link) }));
}

export function catalogue() {
  const bugs = tabled("bugs").map(({ label, summary, file }) => ({ ...read(file), title: titleOf(label), summary, fix: read(file.replace(/\.tk$/, "_fixed.tk")) }));
  const exercises = tabled("course").map(({ label, summary, file }) => ({ ...read(file), title: label, summary, tests: read(file.replace(/ex(?=\d+_\w+\.tk$)/, "test_")) }));
  return {
    first: read(path.join(import.meta.dirname, "src/first.tk")),
    groups: [
      { title: "Examples", entries: [...list(".", /\.tk$/), ...list(".", /\.tgpu$/)].map((file) => described(read(file))) },
      { title: "From slow to fast", entries: list("performance", /\.tk$/).map((file) => described(read(file, `timing_${path.basename(file)}`))) },
      { title: "Classic mistakes, each with its fix", entries: bugs },
      { title: "Exercises", entries: exercises },
    ],
  };
}
