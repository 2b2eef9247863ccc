// The header's buttons: choosing, making, opening, saving, renaming, deleting and sharing a file.

import { announce, byId, element, messageOf } from "./dom";
import { Engine } from "./engine";
import { fileIn, linkTo } from "./link";
import { isProgramName, SIZE_LIMIT, type Workspace } from "./workspace";

const NEW_FILE = `@kernel
def double(a):
    i = grid(1)
    if i < a.size:
        a[i] *= 2

a = arange(8)
double[1, 8](a)
print(a)
`;

/** Shows what goes wrong with an action. */
const attempt = (action: () => unknown) => async () => {
  try {
    await action();
  } catch (error) {
    announce(messageOf(error));
  }
};

export function setUpFiles(workspace: Workspace): void {
  const chooser = byId<HTMLSelectElement>("file");
  const picker = byId<HTMLInputElement>("picker");
  chooser.onchange = () => workspace.choose(chooser.value);
  byId("new").onclick = () => workspace.add({ name: "kernel.tk", text: NEW_FILE });
  byId("open").onclick = () => picker.click();
  picker.onchange = attempt(async () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    announce("");
    for (const file of files) await attempt(async () => workspace.add({ name: file.name, text: await read(file) }))();
  });
  byId("save").onclick = () => {
    const href = URL.createObjectURL(new Blob([workspace.text], { type: "application/octet-stream" }));
    element("a", { href, download: workspace.name }).click();
    URL.revokeObjectURL(href);
  };
  byId("rename").onclick = attempt(() => workspace.rename(prompt("The file's new name:", workspace.name) ?? workspace.name));
  byId("delete").onclick = () => confirm(`Delete ${workspace.name} from this browser?`) && workspace.remove();
  byId("share").onclick = attempt(async () => {
    const address = byId<HTMLInputElement>("address");
    address.value = await linkTo({ name: workspace.name, text: workspace.text });
    byId<HTMLDialogElement>("sharing").showModal();
    address.select();
  });
  // Only a secure page has the clipboard. Elsewhere the address is selected, to be copied by hand.
  byId("copy").hidden = !isSecureContext;
  byId("copy").onclick = attempt(() => navigator.clipboard.writeText(byId<HTMLInputElement>("address").value));

  const followLink = attempt(async () => {
    const file = await fileIn(location.hash);
    if (!file) return;
    workspace.add(file);
    // Otherwise a reload would leave the edited file for the link's.
    history.replaceState(null, "", location.pathname + location.search);
  });
  addEventListener("hashchange", () => void followLink());
  void followLink();
}

export function listFiles(workspace: Workspace): void {
  byId("file").replaceChildren(...workspace.names.map((name) => new Option(name, name, false, name === workspace.name)));
}

/** tgc decodes it, so that the page accepts just the files that the command does. */
async function read(file: File): Promise<string> {
  if (!isProgramName(file.name)) throw new Error(`${file.name} cannot be opened: its name must end in .tk, .tgpu or .py.`);
  if (file.size > SIZE_LIMIT) throw new Error(`${file.name} is over the limit of 4 MiB.`);
  const [engine, bytes] = [new Engine(), [...new Uint8Array(await file.arrayBuffer())]];
  return engine.ask({ main: file.name, files: {}, optimise: false }, { ask: "decode", bytes }).finally(() => engine.close());
}
