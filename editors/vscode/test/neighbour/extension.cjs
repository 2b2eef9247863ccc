// Stands in for the Python extension: it hovers on everything, and its interpreter is the setting `python.selected`.

const vscode = require("vscode");

exports.activate = () => {
  const selected = () => vscode.workspace.getConfiguration("python").get("selected");
  const status = vscode.window.createStatusBarItem();
  vscode.workspace.onDidChangeConfiguration(() => {
    status.text = selected() ? "Python selected" : "";
    status.show();
  });
  vscode.languages.registerHoverProvider("python", { provideHover: () => new vscode.Hover("The neighbour's hover") });
  return {
    environments: {
      getActiveEnvironmentPath: () => ({ path: selected() }),
      resolveEnvironment: async ({ path }) => (path ? { executable: { uri: vscode.Uri.file(path) } } : undefined),
    },
  };
};
