import * as vscode from "vscode";
import { registerPalette } from "./actions/palette";
import { ActionRunner } from "./actions/runner";
import { registerSentences } from "./actions/sentences";
import { Following } from "./following";
import { registerPanels } from "./panel/panels";
import { PlanWriter } from "./plan/writer";
import { registerChanges } from "./records/changes";
import { registerLogs } from "./records/logs";
import type { Ask } from "./requests";
import { offerChatTools } from "./server/chatTools";
import { Connection } from "./server/connection";
import { locateServer } from "./server/locate";
import { createMiddleware } from "./server/middleware";
import { registerSidebar } from "./sidebar/sidebar";
import { registerAgentPicker } from "./start/agentPicker";
import { registerDemo } from "./start/demo";
import { registerNewPlan } from "./start/newPlan";
import { PlanStore } from "./store";
import { registerActionMenu } from "./view/actionMenu";
import { Attention } from "./view/attention";
import { keepContexts } from "./view/contexts";
import { decorateBoxes } from "./view/decorations";
import { HiddenRuns } from "./view/hidden";
import { announcePrompts } from "./view/prompts";
import { askQuestions } from "./view/questions";
import { showStatus } from "./view/statusBar";

let running: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("planrun", { log: true });
  const store = new PlanStore();
  const writer = new PlanWriter();
  const attention = new Attention();
  const hidden = new HiddenRuns(context.workspaceState);
  const following = new Following(() => connection.sayWhatIsFollowed());
  const ask: Ask = (method, params) => connection.request(method, params);
  const runner = new ActionRunner(writer, log, ask);
  const connection: Connection = new Connection({
    log,
    neutralFolder: context.extensionPath,
    middleware: createMiddleware(runner, writer),
    locate: (trustedFolder) => locateServer(context, trustedFolder, log),
    followed: () => following.files,
    onNews: (news) => store.update(news),
    onAsk: (params, token) => askQuestions(params, log, token),
  });
  running = connection;

  context.subscriptions.push(
    log,
    store,
    hidden,
    connection,
    keepContexts(store),
    showStatus(store, hidden),
    decorateBoxes(store),
    announcePrompts(store, runner, attention),
    registerPalette(store, runner),
    registerSentences(store, runner),
    registerActionMenu(store, runner, hidden),
    registerSidebar(store, runner, following, attention),
    registerPanels(context.extensionUri, store, runner, following, attention),
    registerChanges(store, runner, ask),
    registerLogs(store, runner, ask),
    registerAgentPicker(runner, ask),
    registerNewPlan(),
    registerDemo(context, connection),
    offerChatTools(connection),
    vscode.commands.registerCommand("planrun.showOutput", () => log.show()),
    vscode.commands.registerCommand("planrun.restartServer", () => connection.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => connection.restart()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("planrun")) await connection.restart();
    }),
  );
  // Not awaited: a first start installs the server, and the views have something to say meanwhile.
  void connection.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
