import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import type { PlanSubscriptions } from "../subscriptions";
import type { PlanStore } from "../store";
import type { Clicks } from "../view/clicks";
import type { VisibleNeeds } from "../view/visibleNeeds";
import { registerButtons } from "./buttons";
import { boardRows, needRows, planRows, type Row } from "./rows";
import { RowTree } from "./tree";

/** Twice a second, so that a time never passes over one. */
const CLOCK_MS = 500;

export function registerSidebar(
  store: PlanStore,
  runner: ActionRunner,
  subscriptions: PlanSubscriptions,
  visibleNeeds: VisibleNeeds,
  clicks: Clicks,
): vscode.Disposable {
  const follow = ({ file }: Row) => file && subscriptions.add(file, "sidebar");
  const waiting = () => needRows(store.state.overview.needs, store.plans, store.state.board);
  const listed = () => planRows(store.state.overview.plans, store.plans, Date.now() / 1000);
  const needs = new RowTree(waiting, clicks);
  const plans = new RowTree(listed, clicks, follow);
  const board = new RowTree(() => boardRows(store.state.board), clicks);
  const needsView = vscode.window.createTreeView("planrun.needs", { treeDataProvider: needs });
  const plansView = vscode.window.createTreeView("planrun.plans", { treeDataProvider: plans });
  visibleNeeds.add(() => needsView.visible);

  function draw(): void {
    const count = waiting().length;
    needsView.badge = { value: count, tooltip: `${count} waiting for you` };
    needs.redraw();
    board.redraw();
    if (plansView.visible) plans.redraw();
  }

  const clock = setInterval(() => {
    const tasks = store.plans.flatMap((plan) => [...plan.tasks, ...plan.fixes]);
    if (plansView.visible && tasks.some((task) => task.workingSince !== null)) plans.redraw();
  }, CLOCK_MS);

  return vscode.Disposable.from(
    ...[needs, plans, board, needsView, plansView],
    vscode.window.registerTreeDataProvider("planrun.board", board),
    { dispose: () => clearInterval(clock) },
    store.onDidChange(draw),
    plansView.onDidChangeVisibility(draw),
    plansView.onDidExpandElement(({ element }) => follow(element)),
    plansView.onDidCollapseElement(({ element: { file } }) => {
      if (file) subscriptions.remove(file, "sidebar");
    }),
    registerButtons(runner, [needs, plans, board]),
  );
}
