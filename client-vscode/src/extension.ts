import * as vscode from "vscode";
import { registerPalette } from "./actions/palette";
import { ActionRunner } from "./actions/runner";
import { PlanWriter } from "./plan/writer";
import { Connection } from "./server/connection";
import { createMiddleware } from "./server/middleware";
import { PlanStore } from "./store";
import { showActions } from "./view/actionMenu";
import { decorateBoxes } from "./view/decorations";
import { announcePrompts } from "./view/prompts";
import { askQuestions } from "./view/questions";
import { SHOW_ACTIONS, showStatus } from "./view/statusBar";

let running: Connection | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("planrun", { log: true });
  const store = new PlanStore();
  const writer = new PlanWriter();
  const runner = new ActionRunner(writer, log, (command, argument) =>
    connection.execute(command, argument),
  );
  const connection: Connection = new Connection({
    log,
    neutralFolder: context.extensionPath,
    middleware: createMiddleware(runner, writer),
    onState: (plans) => store.replace(plans),
    onAsk: (params, token) => askQuestions(params, log, token),
  });
  running = connection;

  context.subscriptions.push(
    log,
    store,
    showStatus(store),
    decorateBoxes(store),
    announcePrompts(store, runner),
    registerPalette(store, runner),
    vscode.commands.registerCommand(SHOW_ACTIONS, () => showActions(store, runner)),
    vscode.commands.registerCommand("planrun.showOutput", () => log.show()),
    vscode.commands.registerCommand("planrun.restartServer", () => connection.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => connection.restart()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("planrun")) await connection.restart();
    }),
  );
  await connection.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
