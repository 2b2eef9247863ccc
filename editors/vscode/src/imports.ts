// Could a Python file have kernels? Only if it imports `numba.cuda` or `tgc`. This glance spares other files the server,
// which parses the file and has the last word.

/** The module after `from`, if there is one, and the list after `import`. */
const IMPORT = /(?:^|;)[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^()]*|(?:\\\r?\n|[^\n;])*)/gm;
const OURS = /^(numba\.cuda|tgc)(\.|$)/;

export function importsCuda(text: string): boolean {
  const hasMember = text.includes(".cuda.jit");
  return [...text.replace(/#.*/g, "").matchAll(IMPORT)].some(([, from, list = ""]) =>
    list.split(",").some((item) => {
      const name = /[\w.]+/.exec(item)?.[0] ?? "";
      return OURS.test(from === undefined ? name : `${from}.${name}`) || (name === "numba" && hasMember);
    }),
  );
}
