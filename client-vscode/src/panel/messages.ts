/** What passes between the extension and the run panel's page. */

import type { ListedNeed, ListedPlan, PlanAction, PlanState, PlanTask } from "../protocol";

export interface PanelState {
  file: string;
  /** By the clock of the machine with the run, which in a remote window is not the page's. */
  nowS: number;
  shown: { listed: ListedPlan; plan: PlanState; needs: ListedNeed[] } | null;
  /** Why nothing is shown. */
  placeholder: string;
}

/** The plan's tasks travel apart from `state`, each as null if it is as in the last update. */
export interface PanelUpdate {
  state: PanelState;
  tasks: (PlanTask | null)[];
}

export type PageRequest =
  | { type: "ready" }
  | { type: "drawn" }
  | { type: "act"; action: PlanAction }
  | { type: "more" }
  | { type: "reveal"; line: number };
