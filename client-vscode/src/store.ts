import * as vscode from "vscode";
import type { BoardParams, ListedPlan, Overview, PlanState } from "./protocol";
import { paced, windowCaughtUp } from "./pace";
import { documentAt } from "./plan/documents";

export type ServerStatus = "starting" | "up" | "down";

export interface ServerState {
  server: ServerStatus;
  plans: readonly PlanState[];
  overview: Overview;
  board: BoardParams;
}

/** Without a server the last state may be out of date, so a run must not go on looking alive. */
export function emptyState(server: ServerStatus): ServerState {
  const overview = { complete: false, plans: [], needs: [] };
  return { server, plans: [], overview, board: { agents: [], problems: [] } };
}

/** What the server last sent about every plan. Views read it and never change it. */
export class PlanStore implements vscode.Disposable {
  private current = emptyState("starting");
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly announce = paced(() => {
    this.changed.fire();
    return windowCaughtUp();
  });

  get state(): Readonly<ServerState> {
    return this.current;
  }

  get plans(): readonly PlanState[] {
    return this.current.plans;
  }

  update(update: Partial<ServerState>): void {
    this.current = { ...this.current, ...update };
    this.announce();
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
