/** What passes between the extension and the run panel's page. */

import type { ListedPlan, Need } from "../listing";
import type { Action, PlanState } from "../protocol";

export interface Scene {
  file: string;
  /** By the clock of the machine with the run, which in a remote window is not the page's. */
  nowS: number;
  shown: { listed: ListedPlan; plan: PlanState; needs: Need[] } | null;
  /** Why nothing is shown. */
  absence: string;
}

export type Wish =
  | { type: "ready" }
  | { type: "act"; action: Action }
  | { type: "more" }
  | { type: "reveal"; line: number };
