import * as vscode from "vscode";
import { choosePlan } from "../actions/pickers";
import { identity } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import type { PlanSubscriptions } from "../subscriptions";
import { reveal } from "../plan/documents";
import type { PlanCommand } from "../messages";
import type { PlanAction } from "../protocol";
import type { PlanStore } from "../store";
import { oneLine } from "../text";
import { SHOW_ACTIONS } from "../view/actionMenu";
import type { VisibleNeeds } from "../view/visibleNeeds";
import { notify } from "../view/notify";
import { PageFeed } from "./feed";
import type { PanelState, PageRequest } from "./messages";
import { pageFor } from "./page";

const VIEW_TYPE = "planrun.panel";
/** Their tabs open beside the panel, not over it. */
const OPENS_A_TAB = new Set<PlanCommand>(["planrun.diff", "planrun.log", "planrun.report"]);

/** One run panel for each plan. They come back after a reload. */
export function registerPanels(
  extension: vscode.Uri,
  store: PlanStore,
  runner: ActionRunner,
  subscriptions: PlanSubscriptions,
  visibleNeeds: VisibleNeeds,
): vscode.Disposable {
  const assets = vscode.Uri.joinPath(extension, "dist", "webview");
  const panels = new Map<string, vscode.WebviewPanel>();
  const feeds = new Set<PageFeed>();
  visibleNeeds.add((file) => panels.get(file)?.visible ?? false);

  function adopt(panel: vscode.WebviewPanel, file: string): void {
    panels.set(file, panel);
    subscriptions.add(file, "panel");
    const feed = new PageFeed(panel, () => {
      const state = panelStateOf(store, file);
      if (state.shown) panel.title = `Run: ${oneLine(state.shown.listed.title, 40)}`;
      return state;
    });
    feeds.add(feed);
    panel.onDidDispose(() => {
      feed.dispose();
      feeds.delete(feed);
      panels.delete(file);
      subscriptions.remove(file, "panel");
    });
    panel.webview.onDidReceiveMessage((request: PageRequest) => handleRequest(request, feed, file));
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageFor(panel.webview, assets);
  }

  async function handleRequest(request: PageRequest, feed: PageFeed, file: string): Promise<void> {
    const { shown } = panelStateOf(store, file);
    if (request.type === "ready") feed.startOver();
    else if (request.type === "drawn") feed.wasDrawn();
    else if (request.type === "more") await vscode.commands.executeCommand(SHOW_ACTIONS, file);
    else if (request.type === "reveal") await reveal(shown?.plan.uri ?? file, request.line);
    else {
      // The page can only point at what the server offers now.
      const action = offeredIn(shown).find((each) => identity(each) === identity(request.action));
      if (!action) {
        notify("info", "The run has moved on, and no longer offers that.");
        return;
      }
      if (OPENS_A_TAB.has(action.command)) {
        await vscode.commands.executeCommand("workbench.action.focusFirstEditorGroup");
      }
      await runner.run(action);
    }
  }

  async function show(wanted: unknown): Promise<void> {
    // From an editor's title bar the argument is that editor's URI, and the plan is the active one.
    const file = typeof wanted === "string" ? wanted : (await choosePlan(store))?.file;
    if (file === undefined) return;
    const open = panels.get(file);
    if (open) open.reveal();
    else adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Run", vscode.ViewColumn.Beside), file);
  }

  return vscode.Disposable.from(
    { dispose: () => feeds.forEach((feed) => feed.dispose()) },
    store.onDidChange(() => feeds.forEach((feed) => feed.changed())),
    vscode.commands.registerCommand("planrun.showPanel", show),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel(panel, state: { file?: string } | undefined) {
        if (state?.file && !panels.has(state.file)) adopt(panel, state.file);
        else panel.dispose();
        return Promise.resolve();
      },
    }),
  );
}

function panelStateOf(store: PlanStore, file: string): PanelState {
  const { server, overview, plans } = store.state;
  const [listed, plan] = [store.listed(file), plans.find((each) => each.file === file)];
  const needs = overview.needs.filter((need) => need.file === file);
  let placeholder = "Reading the plan…";
  if (server === "down") placeholder = "The planrun server is not running. Runs go on without it.";
  else if (overview.complete && !listed) placeholder = "This plan has been moved, or has no tasks.";
  const shown = listed && plan ? { listed, plan, needs } : null;
  return { file, nowS: Date.now() / 1000, shown, placeholder };
}

function offeredIn(shown: PanelState["shown"]): PlanAction[] {
  if (!shown) return [];
  const { plan, needs } = shown;
  return [plan, ...plan.groups, ...plan.tasks, ...plan.fixes, ...needs].flatMap(
    ({ actions }) => actions,
  );
}
