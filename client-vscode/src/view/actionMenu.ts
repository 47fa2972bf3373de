import * as vscode from "vscode";
import { choosePlan } from "../actions/pickers";
import { offersOf } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import type { ListedPlan } from "../protocol";
import { reveal } from "../plan/documents";
import type { PlanStore } from "../store";
import { oneLine, plainLabel } from "../text";
import type { HiddenRuns } from "./hidden";

export const SHOW_ACTIONS = "planrun.showActions";

interface Item extends vscode.QuickPickItem {
  run?: () => Thenable<unknown>;
}

/** Everything that can be done with one plan, what it needs first. */
export function registerActionMenu(
  store: PlanStore,
  runner: ActionRunner,
  hidden: HiddenRuns,
): vscode.Disposable {
  function itemsOf(plan: ListedPlan): Item[] {
    const needs = store.state.overview.needs.filter(({ file }) => file === plan.file);
    const command = (id: string) => () => vscode.commands.executeCommand(id, plan.file);
    const offers = offersOf(plan.actions, needs).map(({ action, reason }) => ({
      label: plainLabel(action.title),
      // On a line of its own there is room for all of a command that is approved with one click.
      [action.command === "planrun.approve" ? "detail" : "description"]:
        reason && plainLabel(reason),
      run: () => runner.run(action),
    }));
    return [
      ...offers,
      { label: "", kind: vscode.QuickPickItemKind.Separator },
      { label: "Show the run panel", run: command("planrun.showPanel") },
      { label: "Open plan", run: () => reveal(plan.uri) },
      hidden.has(plan)
        ? { label: "Show hidden runs in the status bar", run: () => hidden.showAll() }
        : {
            label: "Hide from the status bar",
            description: plan.run ? "The run goes on, and stays in the sidebar" : undefined,
            run: () => hidden.hide(plan),
          },
    ];
  }

  return vscode.commands.registerCommand(SHOW_ACTIONS, async (file?: string) => {
    const plan = store.listed(file) ?? (await choosePlan(store));
    if (!plan) return;
    const options = { title: oneLine(plan.title), placeHolder: "Choose an action" };
    await (await vscode.window.showQuickPick(itemsOf(plan), options))?.run?.();
  });
}
