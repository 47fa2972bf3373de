import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import type { PlanSubscriptions } from "../subscriptions";
import type { PlanStore } from "../store";
import type { StableCommands } from "../view/stableCommands";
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
  stable: StableCommands,
): vscode.Disposable {
  const follow = ({ file }: Row) => file && subscriptions.add(file, "sidebar");
  const waiting = () => needRows(store.state.overview.needs, store.plans, store.state.board);
  const listed = () => planRows(store.state.overview.plans, store.plans, Date.now() / 1000);
  const needs = new RowTree("planrun.needs", waiting, stable);
  const plans = new RowTree("planrun.plans", listed, stable, follow);
  const board = new RowTree("planrun.board", () => boardRows(store.state.board), stable);
  const [needsView, plansView] = [needs.view, plans.view];
  visibleNeeds.add(() => needsView.visible);

  function draw(): void {
    const count = waiting().length;
    needsView.badge = { value: count, tooltip: `${count} waiting for you` };
    for (const tree of [needs, plans, board]) if (tree.view.visible) tree.redraw();
  }

  const clock = setInterval(() => {
    const tasks = store.plans.flatMap((plan) => [...plan.tasks, ...plan.fixes]);
    if (plansView.visible && tasks.some((task) => task.workingSince !== null)) plans.redraw();
  }, CLOCK_MS);

  return vscode.Disposable.from(
    ...[needs, plans, board],
    { dispose: () => clearInterval(clock) },
    store.onDidChange(draw),
    plansView.onDidExpandElement(({ element }) => follow(element)),
    plansView.onDidCollapseElement(({ element: { file } }) => {
      if (file) subscriptions.remove(file, "sidebar");
    }),
    registerButtons(runner, [needs, plans, board]),
  );
}
