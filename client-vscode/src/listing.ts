/** What the server says of the workspace as a whole. Everything arrives in the order to show it. */

import type { Action, Tone } from "./protocol";

export const OVERVIEW_NOTIFICATION = "planrun/overview";
export const BOARD_NOTIFICATION = "planrun/board";
export const FOLLOW_NOTIFICATION = "planrun/follow";

export type Mood = Tone | "idle";

export interface ListedPlan {
  uri: string;
  file: string;
  title: string;
  place: string;
  /** The id of the run that is shown. */
  run: string | null;
  /** That run is unfinished, or finished while this window was open. */
  current: boolean;
  tone: Mood;
  label: string;
  accepted: number;
  total: number;
  activity: string;
  finished: boolean;
  actions: Action[];
}

export interface Need {
  key: string;
  uri: string;
  file: string;
  plan: string;
  task: string | null;
  tone: Tone;
  headline: string;
  reason: string;
  detail: string;
  actions: Action[];
}

export interface Overview {
  /** False until the folders have been searched. */
  complete: boolean;
  plans: ListedPlan[];
  needs: Need[];
}

export interface BoardTask {
  id: number;
  title: string;
  state: string;
  facts: string[];
  needsYou: boolean;
  /** The URI of the plan that it names. */
  plan: string | null;
  actions: Action[];
}

export interface BoardAgent {
  key: string;
  name: string;
  summary: string;
  tasks: BoardTask[];
}

export interface Board {
  agents: BoardAgent[];
  problems: string[];
}
