import * as vscode from "vscode";
import type { ListedPlan } from "../protocol";
import type { PlanStore } from "../store";
import { plainLabel } from "../text";
import { notify } from "../view/notify";

/** The only folder, or the one that the user picks. */
export async function chooseFolder(): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    notify("info", "Open your project's folder, then try again.", [
      {
        title: "Open Folder",
        run: () => vscode.commands.executeCommand("workbench.action.files.openFolder"),
      },
    ]);
  }
  return (folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0])?.uri;
}

export async function pickPlan(plans: readonly ListedPlan[]): Promise<ListedPlan | undefined> {
  const items = plans.map((plan) => ({
    label: plainLabel(plan.title),
    description: plainLabel(`${plan.label} · ${plan.place}`),
    plan,
  }));
  const options = { placeHolder: "Choose a plan", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.plan;
}

/** The plan in the editor; from any other file, the one that the user picks. */
export async function choosePlan(store: PlanStore): Promise<ListedPlan | undefined> {
  const { plans } = store.state.overview;
  if (plans.length === 0) {
    notify("info", "This workspace has no plan yet.", [
      { title: "New Plan", run: () => vscode.commands.executeCommand("planrun.newPlan") },
    ]);
    return undefined;
  }
  return store.listed(store.activePlan?.file) ?? (plans.length > 1 ? pickPlan(plans) : plans[0]);
}
