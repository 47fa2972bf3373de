import * as vscode from "vscode";
import { registerPalette } from "./actions/palette";
import { ActionRunner } from "./actions/runner";
import { registerGoalsAndTeams } from "./actions/goalsAndTeams";
import { PlanSubscriptions } from "./subscriptions";
import { registerPanels } from "./panel/panels";
import { watchPositions } from "./plan/positions";
import { PlanWriter } from "./plan/writer";
import { registerApprovalText } from "./records/approvalText";
import { registerChanges } from "./records/changes";
import { registerLogs } from "./records/logs";
import { offerChatTools } from "./server/chatTools";
import { Connection } from "./server/connection";
import { locateServer } from "./server/locate";
import { createMiddleware } from "./server/middleware";
import { registerSidebar } from "./sidebar/sidebar";
import { registerAgentPicker } from "./start/agentPicker";
import { registerDemo } from "./start/demo";
import { registerNewPlan } from "./start/newPlan";
import { registerOpenWork } from "./stepIn/openWork";
import { registerReplies } from "./stepIn/reply";
import { registerThreads } from "./stepIn/threads";
import { PlanStore } from "./store";
import { registerActionMenu } from "./view/actionMenu";
import { VisibleNeeds } from "./view/visibleNeeds";
import { StableCommands } from "./view/stableCommands";
import { keepContexts } from "./view/contexts";
import { decorateBoxes } from "./view/decorations";
import { HiddenRuns } from "./view/hidden";
import { Lenses } from "./view/lenses";
import { registerNotices } from "./view/notice";
import { announcePrompts } from "./view/prompts";
import { askQuestions } from "./view/questions";
import { showStatus } from "./view/statusBar";

let running: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("planrun", { log: true });
  const store = new PlanStore();
  const stable = new StableCommands();
  const writer = new PlanWriter((document, before) => {
    const uri = store.planOf(document)?.uri ?? document.uri.toString();
    connection.sendNotification("planrun/undone", { uri, before });
  });
  const visibleNeeds = new VisibleNeeds();
  const hidden = new HiddenRuns(context.workspaceState);
  const subscriptions = new PlanSubscriptions(() => connection.sendSubscriptions());
  const runner = new ActionRunner(
    writer,
    log,
    (command, argument) => connection.executeCommand(command, argument),
    (method, params) => connection.request(method, params),
  );
  const lenses = new Lenses(store, runner, stable);
  const connection: Connection = new Connection({
    log,
    neutralFolder: context.extensionPath,
    middleware: createMiddleware(runner, writer, lenses),
    locate: (trustedFolder) => locateServer(context, trustedFolder, log),
    subscriptions: () => subscriptions.files,
    onUpdate: (update) => store.update(update),
    onAsk: (params, token) => askQuestions(params, log, token),
  });
  running = connection;
  registerReplies(store, runner);
  registerOpenWork(runner, connection.executeCommand);

  context.subscriptions.push(
    log,
    store,
    hidden,
    connection,
    stable,
    writer,
    lenses,
    watchPositions(),
    keepContexts(store),
    showStatus(store, hidden),
    decorateBoxes(store),
    registerNotices(),
    announcePrompts(store, runner, visibleNeeds),
    registerPalette(store, runner),
    registerGoalsAndTeams(store, runner),
    registerActionMenu(store, runner, hidden),
    registerSidebar(store, runner, subscriptions, visibleNeeds, stable),
    registerPanels(context.extensionUri, store, runner, subscriptions, visibleNeeds),
    registerApprovalText(store, runner),
    registerChanges(store, runner, connection.request),
    registerThreads(store, runner, connection, log),
    registerLogs(store, runner, connection.request),
    registerAgentPicker(runner, connection.request),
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
  // Not awaited: a first start installs the server, and the views show that meanwhile.
  void connection.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
