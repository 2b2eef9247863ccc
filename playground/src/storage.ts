// What survives a reload. Where the browser refuses to store it, it lasts as long as the page.

import { announce } from "./dom";

/** One host may serve several playgrounds. */
const PREFIX = `tgc:${new URL(".", location.href).pathname}:`;

export class Store {
  readonly entries = new Map<string, string>();
  /** Called when another tab has changed an entry. */
  onChange: (key: string) => void = () => {};
  private readonly unsaved = new Set<string>();
  private readonly prefix: string;

  constructor(name: string) {
    this.prefix = `${PREFIX}${name}:`;
    try {
      for (const key of Object.keys(localStorage)) this.take(key, localStorage.getItem(key));
    } catch {
      // The first write says so.
    }
    addEventListener("storage", ({ key, newValue }) => key && this.take(key, newValue));
    addEventListener("beforeunload", (event) => this.unsaved.size > 0 && event.preventDefault());
  }

  /** `null` removes the entry. */
  set(key: string, value: string | null): void {
    this.remember(key, value);
    try {
      if (value === null) localStorage.removeItem(this.prefix + key);
      else localStorage.setItem(this.prefix + key, value);
      this.unsaved.delete(key);
    } catch {
      this.unsaved.add(key);
      announce("The browser's storage is full or switched off, so this will not survive a reload. Use Save to keep it.");
    }
    // A removal makes room, as when a file is renamed and its two copies did not fit.
    if (value === null) for (const [other, text] of this.entries) if (this.unsaved.has(other)) this.set(other, text);
  }

  private take(stored: string, value: string | null): void {
    if (!stored.startsWith(this.prefix)) return;
    this.remember(stored.slice(this.prefix.length), value);
    this.onChange(stored.slice(this.prefix.length));
  }

  private remember(key: string, value: string | null): void {
    if (value === null) this.entries.delete(key);
    else this.entries.set(key, value);
  }
}

export const settings = new Store("setting");
