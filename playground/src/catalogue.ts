// The programs that come with the playground, which `../catalogue.mjs` gathers from `examples/`.

import { byId, element, sentence } from "./dom";
import type { File, Workspace } from "./workspace";

interface Entry extends File {
  title: string;
  summary: string;
  /** Of a bug. */
  fix?: File;
  /** Of an exercise. */
  tests?: File;
}

/** In JSON. */
declare const CATALOGUE: string;

export const { first: firstFile, groups } = JSON.parse(CATALOGUE) as { first: File; groups: { title: string; entries: Entry[] }[] };

/** The entry that a file is a copy of. A second copy has a number after its name. */
export function entryOf(name: string): Entry | undefined {
  const names = [name, name.replace(/_\d+(?=\.\w+$)/, "")];
  return groups.flatMap((group) => group.entries).find((entry) => names.includes(entry.name));
}

export function setUpCatalogue(workspace: Workspace): void {
  const dialog = byId<HTMLDialogElement>("catalogue");
  const card = (entry: Entry) => {
    const onclick = () => {
      dialog.close();
      // An exercise goes on from where it was left.
      if (entry.tests && workspace.names.includes(entry.name)) workspace.choose(entry.name);
      else workspace.add(entry);
    };
    return element("button", { className: "card", onclick }, element("b", {}, entry.title), element("span", {}, ...sentence(entry.summary)));
  };
  const section = ({ title, entries }: (typeof groups)[number]) =>
    element("section", {}, element("h3", {}, title), element("div", { className: "cards" }, ...entries.map(card)));
  byId("groups").append(...groups.map(section));
  byId("examples").onclick = () => dialog.showModal();
}
