// Light or dark? As the host, VS Code or the system has it, unless the reader flips that.

import { byId } from "./dom.js";
import { readColours } from "./paint.js";

/** Returns what to call when the host's theme has changed.
 * @param {{theme: string | undefined}} host @param {() => void} redraw */
export function followTheme(host, redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let flipped = false;
  const apply = () => {
    const given = host.theme ?? document.body.dataset.vscodeThemeKind;
    const dark = given ? !given.endsWith("light") : system.matches;
    document.documentElement.dataset.theme = dark === flipped ? "light" : "dark";
    readColours();
    redraw();
  };
  system.addEventListener("change", apply);
  new MutationObserver(apply).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
  byId("theme").addEventListener("click", () => {
    flipped = !flipped;
    apply();
  });
  apply();
  return apply;
}
