// Finds the project's Python, and starts its language server.

const { execFile } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { promisify } = require("node:util");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const isWindows = process.platform === "win32";
// With -P, no file of the project is imported in place of a library.
const SERVER = ["-P", "-m", "gameplay_tags", "lsp"];
let client;

async function* candidates() {
  const chosen = vscode.workspace.getConfiguration("gameplayTags").get("python");
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  if (chosen) {
    yield path.basename(chosen) === chosen ? chosen : path.resolve(folders[0] ?? "", chosen);
    return;
  }
  const inside = isWindows ? "Scripts/python.exe" : "bin/python";
  for (const folder of folders) {
    yield* [".venv", "venv", "env"].map((name) => path.join(folder, name, inside)).filter(fs.existsSync);
  }
  const python = await vscode.extensions.getExtension("ms-python.python")?.activate();
  if (python) yield python.environments.getActiveEnvironmentPath().path;
  yield isWindows ? "python" : "python3";
}

async function usesTags() {
  for (const file of await vscode.workspace.findFiles("**/pyproject.toml", "**/site-packages/**")) {
    if (fs.readFileSync(file.fsPath, "utf8").includes("gameplay-tags")) return true;
  }
  return (await vscode.workspace.findFiles("tags/*.json", undefined, 1)).length > 0;
}

async function start() {
  let firstFailure;
  for await (const command of candidates()) {
    try {
      // With nothing to read, a server that works ends at once.
      const trial = promisify(execFile)(command, SERVER);
      trial.child.stdin.end();
      await trial;
    } catch (error) {
      firstFailure ??= `${command}: ${error.stderr?.trim() || error.message}`;
      continue;
    }
    const options = { documentSelector: [{ scheme: "file" }] };
    client = new LanguageClient("gameplayTags", "Gameplay tags", { command, args: SERVER }, options);
    return client.start();
  }
  const advice = 'Install gameplay-tags with its "lsp" extra, or set gameplayTags.python.';
  vscode.window.showErrorMessage(`Gameplay tags cannot start. ${advice} ${firstFailure}`);
}

exports.deactivate = async () => {
  await client?.stop();
  client = undefined;
};

exports.activate = async (context) => {
  const restart = async (change) => {
    if (change.affectsConfiguration("gameplayTags")) await exports.deactivate().then(start);
  };
  context.subscriptions.push(vscode.workspace.onDidChangeConfiguration(restart));
  if (await usesTags()) await start();
};
