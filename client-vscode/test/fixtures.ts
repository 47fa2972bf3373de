import type { Action, PlanState, RunState, TaskState } from "../src/protocol";

export function plan(fields: Partial<PlanState> = {}): PlanState {
  const identity = { uri: "file:///PLAN.md", version: 1, title: "Greet", line: 1 };
  return { ...identity, run: null, actions: [], tasks: [], prompts: [], ...fields };
}

export function run(fields: Partial<RunState> = {}): RunState {
  const progress = { accepted: 2, total: 5, activity: "", landed: false };
  return { id: "r", state: "running", label: "Running", tone: "working", ...progress, ...fields };
}

export function task(fields: Partial<TaskState> = {}): TaskState {
  const identity = { id: "1", title: "Write it", line: 1, endLine: 1, kind: "shell" };
  const verdict = { state: "pending", verified: false, label: "", detail: "" } as const;
  return { ...identity, ...verdict, boxes: [], actions: [], ...fields };
}

export function action(title: string, taskId?: string): Action {
  return { title, command: `planrun.${title.toLowerCase()}`, arguments: [{ task: taskId }] };
}
