import * as vscode from "vscode";
import type { Board, ListedPlan, Overview } from "./listing";
import { documentAt } from "./plan/documents";
import type { PlanState } from "./protocol";

export type ServerStanding = "starting" | "up" | "down";

export interface Known {
  server: ServerStanding;
  plans: readonly PlanState[];
  overview: Overview;
  board: Board;
}

/** With no server, nothing vouches for the last state: a run must not go on looking alive. */
export function nothingKnown(server: ServerStanding): Known {
  const overview = { complete: false, plans: [], needs: [] };
  return { server, plans: [], overview, board: { agents: [], problems: [] } };
}

/** The server's last word on every plan. Views read it and never change it. */
export class PlanStore implements vscode.Disposable {
  private current = nothingKnown("starting");
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  get known(): Readonly<Known> {
    return this.current;
  }

  get plans(): readonly PlanState[] {
    return this.current.plans;
  }

  update(news: Partial<Known>): void {
    this.current = { ...this.current, ...news };
    this.changed.fire();
  }

  planOf(document: vscode.TextDocument | undefined): PlanState | undefined {
    return document && this.plans.find((plan) => documentAt(plan.uri) === document);
  }

  listed(file: string | undefined): ListedPlan | undefined {
    return this.current.overview.plans.find((plan) => plan.file === file);
  }

  /** Asks the tabs, as the output panel too counts as the active editor once it has had the focus. */
  get activePlan(): PlanState | undefined {
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    if (!(input instanceof vscode.TabInputText)) return undefined;
    return this.planOf(documentAt(input.uri.toString()));
  }

  dispose(): void {
    this.changed.dispose();
  }
}
