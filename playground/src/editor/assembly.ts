// The colours of `.tgpu` assembly.

import { StreamLanguage } from "@codemirror/language";

/** Each pattern with its style. The first that matches wins. */
const TOKENS: [RegExp, string][] = [
  [/^;\.\w+|^\.\w+/, "meta"],
  [/^;.*|^@[\d:-]+/, "comment"],
  [/^"(?:\\.|[^"\\])*"?/, "string"],
  [/^[\w.]+:/, "labelName"],
  [/^(?:R|D|SD?)\d+\b/i, "typeName"],
  [/^-?\d[\w.]*/, "number"],
];

export const assembly = StreamLanguage.define<{ hasMnemonic: boolean }>({
  startState: () => ({ hasMnemonic: false }),
  languageData: { commentTokens: { line: ";" } },
  token(stream, line) {
    if (stream.sol()) line.hasMnemonic = false;
    const style = TOKENS.find(([pattern]) => stream.match(pattern))?.[1];
    const isWord = !style && stream.match(/^[\w.]+/);
    const isMnemonic = isWord && !line.hasMnemonic;
    if (isWord || style === "meta") line.hasMnemonic = true;
    if (!style && !isWord) stream.next();
    return isMnemonic ? "keyword" : (style ?? null);
  },
});
