// Which Python runs a script? The one selected in the Python extension, else the setting's, else the one on PATH.

import { execFile } from "node:child_process";
import * as path from "node:path";
import * as vscode from "vscode";
import { tell } from "./messages";
import { locateBySetting } from "./server";

/** The part of the Python extension's interface that tells its selection. */
interface PythonExtension {
  environments: {
    getActiveEnvironmentPath(resource: vscode.Uri): unknown;
    resolveEnvironment(environment: unknown): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

/** The path of an interpreter that has the package. If there is none, the user is told how to get it. */
export async function findInterpreter(script: string): Promise<string | undefined> {
  const selected = await selectedInterpreter(script);
  const python = selected ?? locateBySetting("python", [process.platform === "win32" ? "python" : "python3"]);
  const problem =
    python === undefined
      ? "No Python was found. Install Python 3.10 or later, or correct the setting tgc.python."
      : await checkPackage(python, path.dirname(script));
  if (problem === undefined) return python;
  void tell(problem, "Choose a Python").then(async (choice) => {
    if (choice === undefined) return;
    if (selected === undefined) await vscode.commands.executeCommand("workbench.action.openSettings", "tgc.python");
    else await vscode.commands.executeCommand("python.setInterpreter");
  });
  return undefined;
}

async function selectedInterpreter(script: string): Promise<string | undefined> {
  const extension = await vscode.extensions.getExtension<PythonExtension>("ms-python.python")?.activate();
  if (!extension) return undefined;
  const { environments } = extension;
  const selection = environments.getActiveEnvironmentPath(vscode.Uri.file(script));
  return (await environments.resolveEnvironment(selection))?.executable.uri?.fsPath;
}

/** What keeps `python` from importing the package, if anything. */
function checkPackage(python: string, cwd: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    // A mere folder called `tgc` can be imported too, but has no such module.
    execFile(python, ["-c", "import tgc._native"], { cwd }, (error, _printed, stderr) => {
      if (!error) return resolve(undefined);
      const reason = stderr.trim().split("\n").at(-1) || error.message;
      resolve(
        reason.startsWith("ModuleNotFoundError: No module named 'tgc")
          ? `This Python lacks the tgc package. To install it, run "${python} -m pip install" with the path of tgc's wheel or source folder.`
          : `${python} cannot import the tgc package: ${reason}`,
      );
    });
  });
}
