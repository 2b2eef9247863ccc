// Small helpers for the page. Users' text only ever becomes text nodes.

export const byId = <Kind extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as Kind;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** A message under the header, which stays until it is closed or replaced. */
export function announce(text: string): void {
  byId("notice-text").textContent = text;
  byId("notice").hidden = text === "";
}

/** A sentence of tgc's, with its `code` set as code. */
export const sentence = (text: string) => text.split(/`([^`\n]*)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));

/** Makes a list of tabs work with the arrow keys. The result chooses a tab by its `data-tab`. */
export function tabs(list: HTMLElement, chosen: (name: string) => void): (name: string) => void {
  const all = [...list.querySelectorAll<HTMLElement>("[role=tab]")];
  const mark = (name: string | undefined) => {
    for (const tab of all) {
      tab.ariaSelected = String(tab.dataset.tab === name);
      tab.tabIndex = tab.dataset.tab === name ? 0 : -1;
    }
  };
  const choose = (name = "") => {
    mark(name);
    chosen(name);
  };
  all.forEach((tab, at) => {
    tab.onclick = () => choose(tab.dataset.tab);
    tab.onkeydown = ({ key }) => {
      const next = all.at(({ ArrowLeft: at - 1, ArrowRight: (at + 1) % all.length, Home: 0, End: -1 } as Record<string, number>)[key] ?? all.length);
      next?.focus();
      next?.click();
    };
  });
  mark(all[0]?.dataset.tab);
  return choose;
}
