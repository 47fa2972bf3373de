import type { ListedNeed, ListedPlan, PlanAction, PlanState, PlanTask } from "../src/protocol";

const uri = "file:///PLAN.md";

export function plan(fields: Partial<PlanState> = {}): PlanState {
  const identity = { uri, file: uri, version: 1, title: "Greet", line: 1 };
  const parts = { actions: [], tasks: [], fixes: [], groups: [], prompts: [], lenses: [] };
  return { ...identity, run: null, ...parts, ...fields };
}

export function listed(fields: Partial<ListedPlan> = {}): ListedPlan {
  const identity = { uri, file: uri, title: "Greet", place: "PLAN.md", run: "r", current: true };
  const progress = { accepted: 2, total: 5, activity: "", finished: false };
  return { ...identity, tone: "working", label: "running", ...progress, actions: [], ...fields };
}

export function need(fields: Partial<ListedNeed> = {}): ListedNeed {
  const identity = { key: "k", uri, file: uri, plan: "Greet", task: "2" };
  const words = { headline: "Task 2 needs approval", reason: "It is high-risk.", detail: "" };
  return { ...identity, tone: "attention", ...words, actions: [], ...fields };
}

export function task(fields: Partial<PlanTask> = {}): PlanTask {
  const identity = { id: "1", title: "Write it", line: 1, endLine: 1, kind: "shell" };
  const verdict = { state: "pending", verified: false, label: "", detail: "" } as const;
  const facts = { owner: "shell", dependsOn: [], risk: null, spentS: null, workingSince: null };
  const notes = { checked: false, deferred: false, account: "" };
  return { ...identity, ...verdict, ...facts, ...notes, boxes: [], actions: [], ...fields };
}

export function action(title: string, taskId?: string): PlanAction {
  const command = `planrun.${title.toLowerCase()}` as PlanAction["command"];
  return { title, command, arguments: [{ task: taskId }], input: null, main: true };
}
