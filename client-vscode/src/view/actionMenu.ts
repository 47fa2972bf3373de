import * as vscode from "vscode";
import { offersOf } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import type { PlanState } from "../protocol";
import type { PlanStore } from "../store";
import { oneLine, plainLabel } from "../text";
import { notify } from "./notify";
import { byUrgency } from "./status";

interface Item extends vscode.QuickPickItem {
  run?: () => Thenable<unknown>;
}

export async function showActions(store: PlanStore, runner: ActionRunner): Promise<void> {
  const active = store.activePlan;
  const items = byUrgency(store.plans, active).flatMap((plan): Item[] => [
    { label: oneLine(plan.title), kind: vscode.QuickPickItemKind.Separator },
    ...offersOf(plan).map(({ action, reason }) => ({
      label: plainLabel(action.title),
      description: reason && plainLabel(reason),
      run: () => runner.run(action),
    })),
    ...(plan === active ? [] : [{ label: "Open plan", run: () => open(plan) }]),
  ]);
  if (items.length === 0) {
    notify("info", "No plan is running. Open a plan to see its actions.");
    return;
  }
  const chosen = await vscode.window.showQuickPick(items, { placeHolder: "Choose an action" });
  await chosen?.run?.();
}

function open(plan: PlanState): Thenable<unknown> {
  return vscode.window.showTextDocument(vscode.Uri.parse(plan.uri));
}
