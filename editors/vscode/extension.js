// Starts `shadewright lsp`. Every feature is the server's.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function restart() {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("shadewright");
  const command = settings.get("path");
  const documentSelector = ["hlsl", "glsl"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient(
    "shadewright",
    "Shadewright",
    { command, args: ["lsp"] },
    { documentSelector, initializationOptions: { gpu: settings.get("gpu") } },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      "Shadewright did not start. Run pip install '.[lsp]' in its clone, or set shadewright.path to the command.",
    );
  }
}

function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("shadewright.restart", restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("shadewright") && restart()),
  );
  return restart();
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

module.exports = { activate, deactivate };
