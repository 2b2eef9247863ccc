// The user's files. Whatever is opened is added beside them, so nothing that was typed is replaced.

import type { Program } from "./protocol";
import { settings, Store } from "./storage";

export interface File {
  name: string;
  text: string;
}

/** That of `tgc run`, in bytes. */
export const SIZE_LIMIT = 4 << 20;
export const isProgramName = (name: string) => /^[^/\\\p{C}]{1,100}\.(tk|tgpu|py)$/iu.test(name);

export class Workspace {
  /** The file in the editor. */
  name = "";
  /** Called when the editor has to show another text, or the list of files has changed. */
  onChange = () => {};
  private readonly store = new Store("file");

  constructor(private readonly first: File) {
    this.store.onChange = () => this.choose(this.name);
    this.choose(settings.entries.get("file") ?? "");
  }

  get names(): string[] {
    return [...this.store.entries.keys()].sort();
  }

  get text(): string {
    return this.store.entries.get(this.name) ?? "";
  }

  set text(text: string) {
    this.store.set(this.name, text);
  }

  program(optimise = false): Program {
    return { main: this.name, files: Object.fromEntries(this.store.entries), optimise };
  }

  /** If there is no such file, another takes its place. */
  choose(name: string): void {
    const chosen = this.store.entries.has(name) ? name : this.names[0];
    if (chosen === undefined) return this.add(this.first);
    if (chosen !== this.name) settings.set("file", chosen);
    this.name = chosen;
    this.onChange();
  }

  /** A name that is taken by another text gets a number. */
  add(file: File): void {
    const text = file.text.replace(/\r\n?/g, "\n");
    let name = file.name;
    for (let number = 2; (this.store.entries.get(name) ?? text) !== text; number++) name = file.name.replace(/(?=\.\w+$)/, `_${number}`);
    this.store.set(name, text);
    this.choose(name);
  }

  rename(name: string): void {
    if (name === this.name) return;
    if (!isProgramName(name)) throw new Error("A name must end in .tk, .tgpu or .py, and have no slash.");
    if (this.store.entries.has(name)) throw new Error(`There is a file ${name} already.`);
    const old = this.name;
    this.add({ name, text: this.text });
    this.store.set(old, null);
    this.onChange();
  }

  remove(): void {
    this.store.set(this.name, null);
    this.choose("");
  }
}
