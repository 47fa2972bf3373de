import * as vscode from "vscode";
import { choosePlan } from "../actions/choosing";
import { identity } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import type { Following } from "../following";
import { reveal } from "../plan/documents";
import type { Action } from "../protocol";
import type { PlanStore } from "../store";
import { oneLine } from "../text";
import { SHOW_ACTIONS } from "../view/actionMenu";
import type { Attention } from "../view/attention";
import { notify } from "../view/notify";
import type { Scene, Wish } from "./messages";
import { pageFor } from "./page";

const VIEW_TYPE = "planrun.panel";
const REDRAW_DELAY_MS = 100;
/** Their tabs open beside the panel, not over it. */
const OPENS_A_TAB = new Set(["planrun.diff", "planrun.log"]);

/** One run panel for each plan. They come back after a reload. */
export function registerPanels(
  extension: vscode.Uri,
  store: PlanStore,
  runner: ActionRunner,
  following: Following,
  attention: Attention,
): vscode.Disposable {
  const assets = vscode.Uri.joinPath(extension, "dist", "webview");
  const panels = new Map<string, vscode.WebviewPanel>();
  attention.add((file) => panels.get(file)?.visible ?? false);

  function adopt(panel: vscode.WebviewPanel, file: string): void {
    panels.set(file, panel);
    following.add(file, "panel");
    panel.onDidDispose(() => {
      panels.delete(file);
      following.remove(file, "panel");
    });
    panel.webview.onDidReceiveMessage((wish: Wish) => grant(wish, panel, file));
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageFor(panel.webview, assets);
  }

  function draw(panel: vscode.WebviewPanel, file: string): void {
    const scene = sceneOf(store, file);
    if (scene.shown) panel.title = `Run: ${oneLine(scene.shown.listed.title, 40)}`;
    if (panel.visible) void panel.webview.postMessage(scene);
  }

  async function grant(wish: Wish, panel: vscode.WebviewPanel, file: string): Promise<void> {
    const { shown } = sceneOf(store, file);
    if (wish.type === "ready") draw(panel, file);
    else if (wish.type === "more") await vscode.commands.executeCommand(SHOW_ACTIONS, file);
    else if (wish.type === "reveal") await reveal(shown?.plan.uri ?? file, wish.line);
    else {
      // The page can only point at what the server offers now.
      const action = offeredIn(shown).find((each) => identity(each) === identity(wish.action));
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

  let pending: NodeJS.Timeout | undefined;
  function drawSoon(): void {
    pending ??= setTimeout(() => {
      pending = undefined;
      panels.forEach(draw);
    }, REDRAW_DELAY_MS);
  }

  return vscode.Disposable.from(
    { dispose: () => clearTimeout(pending) },
    store.onDidChange(drawSoon),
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

function sceneOf(store: PlanStore, file: string): Scene {
  const { server, overview, plans } = store.known;
  const [listed, plan] = [store.listed(file), plans.find((each) => each.file === file)];
  const needs = overview.needs.filter((need) => need.file === file);
  let absence = "Reading the plan…";
  if (server === "down") absence = "The planrun server is not running. Runs go on without it.";
  else if (overview.complete && !listed) absence = "This plan has been moved, or has no tasks.";
  const shown = listed && plan ? { listed, plan, needs } : null;
  return { file, nowS: Date.now() / 1000, shown, absence };
}

function offeredIn(shown: Scene["shown"]): Action[] {
  if (!shown) return [];
  const { plan, needs } = shown;
  return [plan, ...plan.groups, ...plan.tasks, ...plan.fixes, ...needs].flatMap(
    ({ actions }) => actions,
  );
}
