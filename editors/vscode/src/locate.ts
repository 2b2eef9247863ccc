// Where is a program, such as `tgc` or Python? In its setting if there is one, and else in its usual places.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

export interface Places {
  setting: string;
  /** What a relative setting starts from; absent unless a trusted folder is open. */
  workspace: string | undefined;
  /** What to try in turn if the setting is empty: full paths, or names on `searchPath`. */
  usual: string[];
  searchPath: string;
}

/** The program's full path. A setting that is wrong finds nothing, so that no other version runs unnoticed. */
export function locate(places: Places): string | undefined {
  return candidates(places)
    .map((file) => (process.platform === "win32" && !/\.exe$/i.test(file) ? `${file}.exe` : file))
    .find(isProgram);
}

function candidates({ setting, workspace, usual, searchPath }: Places): string[] {
  // A relative entry would let whichever folder is open supply the program.
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const onPath = (name: string) => folders.map((folder) => path.join(folder, name));
  if (setting === "") {
    return usual.flatMap((place) => (path.isAbsolute(place) ? [place] : onPath(place)));
  }
  if (path.isAbsolute(setting)) {
    return [setting];
  }
  if (/^~[\\/]/.test(setting)) {
    return [path.join(os.homedir(), setting.slice(2))];
  }
  if (path.basename(setting) === setting) {
    return onPath(setting);
  }
  return workspace === undefined ? [] : [path.join(workspace, setting)];
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
