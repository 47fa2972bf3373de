/**
 * What the server adds to LSP. Lines count from 1; `start` and `end` are UTF-16 offsets in a line,
 * the only encoding that VS Code negotiates.
 */

export const STATE_NOTIFICATION = "planrun/state";
export const ASK_REQUEST = "planrun/ask";

export interface Input {
  prompt: string;
  required: boolean;
}

/** The one argument of a server command. Keys that are not named here belong to the server. */
export interface Argument {
  uri?: string;
  input?: Input | null;
  [key: string]: unknown;
}

export interface Action {
  title: string;
  command: string;
  arguments: [Argument];
  input?: Input | null;
  /** What to ask before it is carried out. */
  confirm?: string | null;
  /** False for the rarer ones, which belong in a menu. */
  main?: boolean;
}

export type Tone = "working" | "attention" | "failed" | "paused" | "done";

export interface RunState {
  id: string;
  state: string;
  label: string;
  tone: Tone;
  accepted: number;
  total: number;
  activity: string;
  landed: boolean;
  remarks: string[];
  /** Seconds since 1970, like every moment here. */
  startedAt: number;
  endedAt: number | null;
  estimate: string | null;
  spent: string;
}

export type TaskStatus =
  | "pending"
  | "waiting"
  | "running"
  | "verifying"
  | "needs_approval"
  | "blocked"
  | "done"
  | "warning"
  | "failed"
  | "skipped"
  | "discarded";

export interface Box {
  line: number;
  start: number;
  end: number;
  ticked: boolean;
  /** An edit to this box is on its way. */
  owed: boolean;
}

/** All there is to a task that the run made itself, to mend what a review or a check found. */
export interface TaskProgress {
  id: string;
  title: string;
  kind: string;
  state: TaskStatus;
  verified: boolean;
  label: string;
  detail: string;
  /** Its only warning is that its phase's checks are still to come. */
  deferred?: boolean;
  /** What its agent said that it did. */
  account?: string;
  /** One of its boxes is marked `[-]`, and no run has the task. */
  inProgress?: boolean;
  spentS: number | null;
  /** Time from then on is not in `spentS` yet. */
  workingSince: number | null;
  actions: Action[];
}

export interface TaskState extends TaskProgress {
  line: number;
  endLine: number;
  owner: string;
  dependsOn: string[];
  risk: string | null;
  boxes: Box[];
}

export interface Group {
  id: string;
  title: string;
  line: number;
  tasks: string[];
  accepted: number;
  actions: Action[];
}

export interface Prompt {
  key: string;
  task: string | null;
  message: string;
  /** It cannot be answered without the task's diff, so that is opened unasked. */
  diffFirst: boolean;
  actions: Action[];
}

export interface PlanState {
  uri: string;
  /** The URI of its real path, which is the same however the plan was opened. */
  file: string;
  /** The document version that the lines refer to; null when the plan is not open. */
  version: number | null;
  title: string;
  line: number;
  run: RunState | null;
  actions: Action[];
  tasks: TaskState[];
  fixes: TaskProgress[];
  groups: Group[];
  prompts: Prompt[];
}

export interface StateParams {
  plans: PlanState[];
}

export interface Choice {
  id: string;
  title: string;
  input?: Input | null;
}

export interface Question {
  id: string;
  message: string;
  detail: string | null;
  choices: Choice[];
}

export interface AskParams {
  uri: string;
  title: string;
  questions: Question[];
}

export interface Answer {
  choice: string;
  text?: string;
}

export type AskResult = { answers: Record<string, Answer> } | null;
