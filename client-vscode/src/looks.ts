/** The codicon and colour of each state, and the few words that the sidebar and panel share. */

import type { Mood } from "./listing";
import type { TaskProgress, TaskState, TaskStatus } from "./protocol";

export const THEME_COLOURS = {
  grey: "descriptionForeground",
  blue: "editorInfo.foreground",
  green: "charts.green",
  amber: "editorWarning.foreground",
  red: "editorError.foreground",
};

export type Ink = keyof typeof THEME_COLOURS;

export interface Look {
  icon: string;
  ink: Ink;
}

/** No two share an icon, so colour only repeats it. */
export const TASK_LOOKS: Record<TaskStatus | "unverified" | "in_progress", Look> = {
  pending: { icon: "circle-large-outline", ink: "grey" },
  waiting: { icon: "circle-small", ink: "grey" },
  running: { icon: "play-circle", ink: "blue" },
  verifying: { icon: "search", ink: "blue" },
  needs_approval: { icon: "bell-dot", ink: "amber" },
  blocked: { icon: "lock", ink: "amber" },
  done: { icon: "pass-filled", ink: "green" },
  warning: { icon: "warning", ink: "amber" },
  failed: { icon: "error", ink: "red" },
  skipped: { icon: "debug-step-over", ink: "grey" },
  discarded: { icon: "circle-slash", ink: "grey" },
  unverified: { icon: "check", ink: "grey" },
  in_progress: { icon: "arrow-right", ink: "blue" },
};

export const MOOD_LOOKS: Record<Mood, Look> = {
  working: { icon: "sync~spin", ink: "green" },
  attention: { icon: "bell-dot", ink: "amber" },
  failed: { icon: "error", ink: "red" },
  paused: { icon: "debug-pause", ink: "grey" },
  done: { icon: "pass", ink: "green" },
  idle: { icon: "checklist", ink: "grey" },
};

const LONGEST_TAG = 8;

export function lookOf(task: TaskProgress): Look {
  if (task.inProgress) return TASK_LOOKS.in_progress;
  return TASK_LOOKS[isUnverified(task) ? "unverified" : task.state];
}

export function isUnverified({ deferred, state, verified }: TaskProgress): boolean {
  return deferred === true || (state === "done" && !verified);
}

/** Whether work or a person's attention is on it now. */
export function isBusy({ state, inProgress }: TaskProgress): boolean {
  const states = ["running", "verifying", "needs_approval", "blocked", "failed"];
  return inProgress === true || states.includes(state);
}

/** Its id, unless that only repeats its title, as a slug does and the id of a run's own task. */
export function tagOf(task: TaskProgress): string {
  return "line" in task && task.id.length <= LONGEST_TAG ? task.id : "";
}

export function nameOf(task: TaskProgress): string {
  return `${tagOf(task)} ${task.title}`.trim();
}

/** Empty for a task that has not been worked on. */
export function timeOf({ spentS, workingSince }: TaskProgress, nowS: number): string {
  if (spentS === null && workingSince === null) return "";
  return duration((spentS ?? 0) + (workingSince === null ? 0 : nowS - workingSince));
}

export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const minutes = Math.floor(whole / 60);
  const padded = (count: number) => String(count % 60).padStart(2, "0");
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${padded(minutes)}m`;
  return minutes > 0 ? `${minutes}m ${padded(whole)}s` : `${whole}s`;
}

/** Its owner, risk and dependencies. */
export function factsOf({ owner, risk, dependsOn }: TaskState): string[] {
  const more = dependsOn.length > 3 ? ` and ${dependsOn.length - 3} more` : "";
  const after = dependsOn.length > 0 && `after ${dependsOn.slice(0, 3).join(", ")}${more}`;
  return [owner, risk && `${risk} risk`, after].flatMap((fact) => (fact ? [fact] : []));
}
