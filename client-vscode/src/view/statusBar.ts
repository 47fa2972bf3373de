import * as vscode from "vscode";
import type { PlanTone } from "../messages";
import type { ListedPlan } from "../protocol";
import { onDidChangeActiveTab } from "../plan/documents";
import type { PlanStore } from "../store";
import { escapeMarkdown } from "../text";
import { SHOW_ACTIONS } from "./actionMenu";
import type { HiddenRuns } from "./hidden";
import { statusSentence, statusText, worthShowing } from "./status";

const colour = (id: string) => new vscode.ThemeColor(id);

// VS Code lets an item have no other backgrounds than these two.
const COLOURS: Record<PlanTone, { text?: vscode.ThemeColor; background?: vscode.ThemeColor }> = {
  attention: { background: colour("statusBarItem.warningBackground") },
  failed: { background: colour("statusBarItem.errorBackground") },
  working: { text: colour("planrun.healthyForeground") },
  done: { text: colour("planrun.healthyForeground") },
  paused: { text: colour("planrun.pausedForeground") },
  idle: {},
};

/** An item for each of the three most pressing plans, and one that counts the rest. */
export function showStatus(store: PlanStore, hidden: HiddenRuns): vscode.Disposable {
  const items = ["status", "second", "third"].map((id, index) => createItem(id, -index));
  const rest = createItem("rest", -items.length);

  function draw(): void {
    const { server, overview } = store.state;
    const unhidden = overview.plans.filter((plan) => !hidden.has(plan));
    const plans = worthShowing(unhidden, store.activePlan?.file);
    items.forEach((item, index) => {
      const plan = plans[index];
      if (plan) drawPlan(item, plan, plans.length === 1);
      else item.hide();
    });
    const others = plans.slice(items.length);
    if (server === "down") {
      rest.command = "planrun.restartServer";
      const sentence = "The planrun server is not running. Runs go on. Click to restart it.";
      fill(rest, "$(debug-disconnect) planrun is not connected", [sentence], "attention");
    } else if (others[0]) {
      rest.command = "workbench.view.extension.planrun";
      fill(rest, `${others.length} more`, others.map(statusSentence), others[0].tone);
    } else {
      rest.hide();
    }
  }

  return vscode.Disposable.from(
    ...items,
    rest,
    store.onDidChange(draw),
    hidden.onDidChange(draw),
    onDidChangeActiveTab(draw),
    vscode.commands.registerCommand("planrun.showHidden", () => hidden.showAll()),
  );
}

function createItem(id: string, priority: number): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority);
  item.name = id === "status" ? "planrun" : `planrun (${id})`;
  return item;
}

function drawPlan(item: vscode.StatusBarItem, plan: ListedPlan, room: boolean): void {
  // VS Code forgets a replaced command at once, so a click that is already on its way would fail.
  if (typeof item.command !== "object" || item.command.arguments?.[0] !== plan.file) {
    item.command = { title: "Show Actions", command: SHOW_ACTIONS, arguments: [plan.file] };
  }
  fill(item, statusText(plan, room), [statusSentence(plan)], plan.tone);
}

function fill(item: vscode.StatusBarItem, text: string, sentences: string[], tone: PlanTone): void {
  item.text = text;
  item.tooltip = new vscode.MarkdownString(escapeMarkdown(sentences.join("\n")));
  item.accessibilityInformation = { label: sentences.join(" "), role: "button" };
  item.color = COLOURS[tone].text;
  item.backgroundColor = COLOURS[tone].background;
  item.show();
}
