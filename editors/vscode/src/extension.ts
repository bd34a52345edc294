// Starts `oxyc lsp` for Fortran, and starts it again when its settings change.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
// Restarts wait for one another, so that there is never more than one server.
let restarts: Promise<void> = Promise.resolve();

async function start(): Promise<void> {
  const settings = workspace.getConfiguration("oxyc");
  const command = settings.get("path", "oxyc");
  client = new LanguageClient(
    "oxyc",
    { command, args: ["lsp"] },
    {
      documentSelector: [{ language: "FortranFixedForm" }, { language: "FortranFreeForm" }],
      initializationOptions: {
        advice: settings.get<boolean>("advice"),
        machine: settings.get<string>("machine"),
        lineLength: settings.get<number>("lineLength"),
        includePaths: settings.get<string[]>("includePaths"),
      },
    },
  );
  try {
    await client.start();
  } catch (error) {
    void window.showErrorMessage(`Cannot start "${command} lsp": ${String(error)}. Check the setting oxyc.path.`);
  }
}

async function stop(): Promise<void> {
  if (client?.isRunning()) {
    await client.dispose();
  }
  client = undefined;
}

function restart(): Promise<void> {
  restarts = restarts.then(stop).then(start, start);
  return restarts;
}

export function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("oxyc.restart", restart),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("oxyc")) {
        void restart();
      }
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return restarts.then(stop);
}
