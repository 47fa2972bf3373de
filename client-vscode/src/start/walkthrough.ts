import * as vscode from "vscode";
import { setContext } from "../view/contexts";

export async function showWalkthrough(extension: string): Promise<void> {
  const id = `${extension}#start`;
  // VS Code reads extensions' walkthroughs only once one is opened, and so shows its own first.
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
  await keepTab();
}

/** Ticks a step. VS Code's own `onCommand` would tick it even if the command fails or is left. */
export function completeStep(step: "demo" | "agent" | "plan"): void {
  setContext(`completed.${step}`, true);
}

/** Where to open a file, so that a walkthrough in front stays in sight. */
export async function besideWalkthrough(): Promise<vscode.TextDocumentShowOptions> {
  // Its tab has no type of input that extensions know.
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (!tab || tab.input !== undefined) return { preview: false };
  await keepTab();
  return { preview: false, viewColumn: vscode.ViewColumn.Beside };
}

/** A walkthrough opens as a preview, which the next file would replace. */
function keepTab(): Thenable<unknown> {
  return vscode.commands.executeCommand("workbench.action.keepEditor");
}
