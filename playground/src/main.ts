// Starts the page, and joins its parts: the files, the editor and the results.

import { entryOf, firstFile, setUpCatalogue } from "./catalogue";
import { announce, byId } from "./dom";
import { Editor } from "./editor/editor";
import { listFiles, setUpFiles } from "./files";
import { setUpDivider, setUpTheme } from "./layout";
import { Results } from "./panes/results";
import { Workspace } from "./workspace";

const workspace = new Workspace(firstFile);
const results = new Results(workspace, (line) => editor.reveal(line));
const editor: Editor = new Editor(workspace, { changed: () => results.changed(), pointed: (line) => results.point(line) });

workspace.onChange = () => {
  const { tests, fix } = entryOf(workspace.name) ?? {};
  byId("check").hidden = !tests;
  byId("show-fix").hidden = !fix;
  byId("show-fix").onclick = () => fix && workspace.add(fix);
  document.title = `${workspace.name} · tgc playground`;
  listFiles(workspace);
  editor.update();
};
workspace.onChange();

setUpFiles(workspace);
setUpCatalogue(workspace);
setUpTheme(() => results.recording.sendTheme());
setUpDivider();
byId("dismiss").onclick = () => announce("");

/** With Ctrl or ⌘, each key presses a button. */
const SHORTCUTS: Record<string, () => string> = { Enter: () => (byId("check").hidden ? "run" : "check"), s: () => "save", o: () => "open" };
addEventListener(
  "keydown",
  (event) => {
    const button = (event.ctrlKey || event.metaKey) && !event.altKey && SHORTCUTS[event.key]?.();
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    byId(button).click();
  },
  { capture: true },
);
