import * as vscode from "vscode";
import type { Tone } from "../protocol";
import type { PlanStore } from "../store";
import { byUrgency, statusSentence, statusText } from "./status";

export const SHOW_ACTIONS = "planrun.showActions";

const BACKGROUNDS: Partial<Record<Tone, vscode.ThemeColor>> = {
  attention: new vscode.ThemeColor("statusBarItem.warningBackground"),
  failed: new vscode.ThemeColor("statusBarItem.errorBackground"),
};

export function showStatus(store: PlanStore): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "planrun";
  item.command = SHOW_ACTIONS;

  function draw(): void {
    const plans = byUrgency(store.plans, store.activePlan);
    const [plan] = plans;
    if (!plan) {
      item.hide();
      return;
    }
    item.text = statusText(plan);
    item.tooltip = plans.map(statusSentence).join("\n");
    item.accessibilityInformation = { label: statusSentence(plan), role: "button" };
    item.backgroundColor = plan.run ? BACKGROUNDS[plan.run.tone] : undefined;
    item.show();
  }

  return vscode.Disposable.from(
    item,
    store.onDidChange(draw),
    vscode.window.onDidChangeActiveTextEditor(draw),
  );
}
