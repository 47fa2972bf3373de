import * as vscode from "vscode";
import { documentAt } from "./plan/documents";
import type { PlanState } from "./protocol";

/** The server's last word on every plan. Views read it and never change it. */
export class PlanStore implements vscode.Disposable {
  private current: readonly PlanState[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  get plans(): readonly PlanState[] {
    return this.current;
  }

  replace(plans: readonly PlanState[]): void {
    this.current = plans;
    this.changed.fire();
  }

  planOf(document: vscode.TextDocument | undefined): PlanState | undefined {
    return document && this.current.find((plan) => documentAt(plan.uri) === document);
  }

  get activePlan(): PlanState | undefined {
    return this.planOf(vscode.window.activeTextEditor?.document);
  }

  dispose(): void {
    this.changed.dispose();
  }
}
