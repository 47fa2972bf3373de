/**
 * What the server adds to LSP. Lines count from 1; `start` and `end` are UTF-16 offsets in a line,
 * the only encoding that VS Code negotiates.
 */

export const STATE_NOTIFICATION = "planrun/state";
export const ASK_REQUEST = "planrun/ask";

export interface InitializationOptions {
  trusted: boolean;
  plans: string[];
  richClient: true;
}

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

export interface TaskState {
  id: string;
  title: string;
  line: number;
  endLine: number;
  kind: string;
  state: TaskStatus;
  verified: boolean;
  label: string;
  detail: string;
  boxes: Box[];
  actions: Action[];
}

export interface Prompt {
  key: string;
  task: string | null;
  message: string;
  actions: Action[];
}

export interface PlanState {
  uri: string;
  /** The document version that the lines refer to; null when the plan is not open. */
  version: number | null;
  title: string;
  line: number;
  run: RunState | null;
  actions: Action[];
  tasks: TaskState[];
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
