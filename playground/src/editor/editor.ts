// The CodeMirror editor, kept in step with the workspace.

import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { byId } from "../dom";
import { Engine } from "../engine";
import type { Workspace } from "../workspace";
import { assembly } from "./assembly";
import { completion, hover, showHover, signature } from "./assistance";
import { labels, Problems } from "./problems";

export interface Listener {
  /** The text has changed, or another file is shown. */
  changed(): void;
  /** The line under the pointer, or else that of the cursor. */
  pointed(line: number): void;
}

export class Editor {
  private readonly view = new EditorView({ parent: byId("editor") });
  /** A run of the text may take a second, and completion must not wait for it. */
  private readonly engines = { analysis: new Engine(), run: new Engine() };
  private readonly problems: Problems;
  /** Each file keeps its cursor and its history. */
  private readonly states = new Map<string, EditorState>();
  private name = "";

  constructor(
    private readonly workspace: Workspace,
    private readonly listener: Listener,
  ) {
    this.problems = new Problems(this.view, this.engines, workspace);
    byId("inspect").onclick = () => {
      this.view.focus();
      showHover(this.view);
    };
  }

  /** Shows the workspace's file, unless it is shown already. */
  update(): void {
    const { name, text } = this.workspace;
    this.states.set(this.name, this.view.state);
    const kept = this.states.get(name);
    const state = kept?.doc.toString() === text ? kept : EditorState.create({ doc: text, extensions: this.extensions(name) });
    if (state === this.view.state) return;
    this.name = name;
    this.view.setState(state);
    this.problems.start();
    this.listener.changed();
  }

  reveal(line: number): void {
    const { doc } = this.view.state;
    this.view.dispatch({ selection: { anchor: doc.line(Math.min(line, doc.lines)).from }, scrollIntoView: true });
  }

  private extensions(name: string): Extension {
    const { workspace, listener, engines } = this;
    const pointAt = (at: number) => listener.pointed(this.view.state.doc.lineAt(at).number);
    return [
      keymap.of([indentWithTab, { key: "Mod-i", run: showHover, preventDefault: true }, { key: "Mod-.", run: () => this.problems.focusFix() }]),
      basicSetup,
      /\.tgpu$/i.test(name) ? assembly : python(),
      indentUnit.of("    "),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      lintGutter(),
      labels,
      completion(engines.analysis, workspace),
      signature(engines.analysis, workspace),
      hover(engines.run, workspace),
      EditorView.contentAttributes.of({ "aria-label": "Source. Press Escape and then Tab to leave it." }),
      EditorView.domEventHandlers({
        mousemove: (event, view) => pointAt(view.posAtCoords(event, false)),
        mouseleave: (_, view) => pointAt(view.state.selection.main.head),
      }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) {
          workspace.text = state.doc.toString();
          this.problems.check();
          listener.changed();
        }
        if (selectionSet) pointAt(state.selection.main.head);
      }),
    ];
  }
}
