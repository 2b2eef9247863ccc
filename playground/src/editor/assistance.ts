// Hover, completion and signatures. An engine that fails here gives none, since the list of problems says why.

import { autocompletion, type Completion as Option, type CompletionContext, snippet } from "@codemirror/autocomplete";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { activateHover, EditorView, hoverTooltip, showTooltip, type Tooltip } from "@codemirror/view";
import markdownIt from "markdown-it";
import { element } from "../dom";
import type { Engine } from "../engine";
import type { Completion } from "../protocol";
import type { Workspace } from "../workspace";

// HTML in the text is escaped, and nothing in it can reach another host.
const markdown = markdownIt({ html: false }).disable(["link", "image", "autolink", "reference"]);
const rendered = (text: string) => element("div", { className: "markdown", innerHTML: markdown.render(text) });

/** CodeMirror's icon for each kind of name that it calls otherwise. */
const ICONS: Record<string, string> = { parameter: "variable", register: "variable", kernel: "function", module: "namespace", member: "property", mnemonic: "keyword", directive: "keyword", label: "constant", snippet: "text" };

export function hover(engine: Engine, workspace: Workspace): Extension {
  return hoverTooltip(
    async (_, at) => {
      const found = await engine.ask(workspace.program(), { ask: "hover", at }).catch(() => null);
      return found && { pos: found.range[0], end: found.range[1], create: () => ({ dom: rendered(found.markdown) }) };
    },
    { hideOnChange: true },
  );
}

/** For a keyboard or a finger, which cannot point. */
export function showHover(view: EditorView): boolean {
  activateHover(view, view.state.selection.main.head, 1);
  return true;
}

export function completion(engine: Engine, workspace: Workspace): Extension {
  const source = async (context: CompletionContext) => {
    if (!context.explicit && !context.matchBefore(/[\w.@]/)) return null;
    const found = await engine.ask(workspace.program(), { ask: "completions", at: context.pos }).catch(() => []);
    const from = found[0]?.range[0];
    return from === undefined ? null : { from, options: found.map(option), validFor: /^\w*$/ };
  };
  return autocompletion({ override: [source] });
}

function option({ label, kind, detail, documentation, snippet: template }: Completion, rank: number): Option {
  return {
    label,
    type: ICONS[kind] ?? kind,
    detail: detail ?? undefined,
    sortText: String(rank).padStart(6, "0"),
    info: documentation === null ? undefined : () => rendered(documentation),
    apply: template === null ? undefined : snippet(withFields(template)),
  };
}

/** The protocol's `$2` repeats a field. CodeMirror wants each in full. */
const withFields = (template: string) => template.replace(/\$(\d)/g, (_, number: string) => new RegExp(`\\$\\{${number}:[^}]*\\}`).exec(template)?.[0] ?? `\${${number}}`);

/** Shown while a call is being typed. */
export function signature(engine: Engine, workspace: Workspace): Extension {
  const show = StateEffect.define<Tooltip | null>();
  const shown = StateField.define<Tooltip | null>({
    create: () => null,
    update: (old, change) => change.effects.find((it) => it.is(show))?.value ?? (change.docChanged || change.selection ? null : old),
    provide: (field) => showTooltip.from(field),
  });
  const ask = async (view: EditorView) => {
    const { doc, selection } = view.state;
    const parts = await engine.ask(workspace.program(), { ask: "signature", at: selection.main.head }).catch(() => null);
    if (!parts || view.state.doc !== doc) return;
    const dom = element("div", { className: "signature" }, parts[0], element("b", {}, parts[1]), parts[2]);
    view.dispatch({ effects: show.of({ pos: selection.main.head, above: true, create: () => ({ dom }) }) });
  };
  // A microtask later, the workspace has the new text.
  return [shown, EditorView.updateListener.of(({ view, transactions }) => transactions.some((it) => it.isUserEvent("input.type")) && queueMicrotask(() => void ask(view)))];
}
