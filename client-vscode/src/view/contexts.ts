import * as vscode from "vscode";
import { onDidChangeActiveTab } from "../plan/documents";
import type { PlanStore } from "../store";

const sent = new Map<string, unknown>();

/** For the `when` clauses of package.json. */
export function setContext(name: string, value: string | boolean): void {
  if (sent.get(name) === value) return;
  sent.set(name, value);
  void vscode.commands.executeCommand("setContext", `planrun.${name}`, value);
}

export function keepContexts(store: PlanStore): vscode.Disposable {
  function update(): void {
    const { server, overview, board } = store.state;
    setContext("server", server);
    setContext("hasSearched", overview.complete);
    setContext("hasBoard", board.agents.length + board.problems.length > 0);
    setContext("inPlan", Boolean(store.activePlan?.tasks.length));
  }
  return vscode.Disposable.from(
    store.onDidChange(update),
    onDidChangeActiveTab(update),
  );
}
