/** What the sidebar's three lists hold, as plain data. */

import type { Board, BoardTask, ListedPlan, Need } from "../listing";
import {
  factsOf,
  isBusy,
  type Look,
  lookOf,
  MOOD_LOOKS,
  nameOf,
  TASK_LOOKS,
  timeOf,
} from "../looks";
import type { Action, Group, PlanState, TaskProgress, TaskState } from "../protocol";
import { oneLine } from "../text";
import { statusSentence } from "../view/status";

const TITLE_LENGTH = 44;

export interface Row {
  /** VS Code keeps a row open or closed by its id, so a new id is what applies `expanded` again. */
  id: string;
  label: string;
  description?: string;
  tooltip: string[];
  look?: Look;
  actions: Action[];
  /** Set on a plan's row. */
  file?: string;
  opens?: { uri: string; line?: number };
  children?: Row[];
  expanded?: boolean;
}

export function needRows(needs: readonly Need[], plans: readonly PlanState[], board: Board): Row[] {
  const severalPlans = new Set(needs.map(({ file }) => file)).size > 1;
  const ofRuns = needs.map((need): Row => {
    const plan = plans.find(({ file }) => file === need.file);
    const task = plan?.tasks.find(({ id }) => id === need.task);
    const about = [need.plan, task?.title].filter(Boolean).join(": ");
    const opens = { uri: need.uri, line: task?.line };
    const tooltip = [about, need.reason, need.detail];
    const id = `${need.file} ${need.key}`;
    return {
      id,
      label: need.headline,
      description: severalPlans || !task ? about : task.title,
      tooltip,
      look: MOOD_LOOKS[need.tone],
      actions: need.actions,
      opens,
      // What is being asked gets a line of its own, since the buttons cover the end of this one.
      children: [{ id: `${id} why`, label: need.reason, tooltip, actions: [], opens }],
      expanded: true,
    };
  });
  const ofBoard = board.agents.flatMap(({ key, name, tasks }) =>
    tasks
      .filter(({ needsYou }) => needsYou)
      .map((task): Row => {
        const row = boardRow(key, task);
        const title = { ...row, id: `${row.id} what`, description: undefined, look: undefined };
        const children = [{ ...title, label: task.title, actions: [] }];
        const label = `Task ${task.id} ${task.facts[0] ?? ""}`;
        return { ...row, label, description: name, children, expanded: true };
      }),
  );
  return [...ofRuns, ...ofBoard];
}

export function planRows(
  listed: readonly ListedPlan[],
  plans: readonly PlanState[],
  nowS: number,
): Row[] {
  return listed.map((plan) => {
    const state = plans.find(({ file }) => file === plan.file);
    const id = `${plan.file} ${plan.run ?? ""}`;
    return {
      id,
      label: `${plan.accepted}/${plan.total} ${oneLine(plan.title, TITLE_LENGTH)}`,
      description: `${plan.label} · ${plan.place}`,
      tooltip: [statusSentence({ ...plan, activity: "" }), plan.place],
      look: MOOD_LOOKS[plan.tone],
      actions: plan.actions,
      file: plan.file,
      opens: { uri: plan.uri },
      children: state ? rowsWithin(id, state, nowS) : [],
      expanded: plan.current || listed.length === 1,
    };
  });
}

function rowsWithin(parent: string, plan: PlanState, nowS: number): Row[] {
  const groupOf = new Map(plan.groups.flatMap((group) => group.tasks.map((id) => [id, group])));
  const members = new Map<Group | TaskState, TaskState[]>();
  for (const task of plan.tasks) {
    const head = groupOf.get(task.id) ?? task;
    if (!members.has(head)) members.set(head, []);
    members.get(head)?.push(task);
  }
  const next = plan.tasks.find(({ state }) => state === "pending" || state === "waiting");
  const anyBusy = plan.tasks.some(isBusy);
  const taskRowOf = (task: TaskProgress | TaskState) => taskRow(parent, plan.uri, task, nowS);
  const rows = [...members].map(([head, tasks]): Row => {
    if ("state" in head) return taskRowOf(head);
    const expanded = tasks.some(anyBusy ? isBusy : (task) => task === next);
    return {
      id: `${parent} group ${head.id} ${String(expanded)}`,
      label: `${head.accepted}/${tasks.length} ${oneLine(head.title)}`,
      tooltip: [head.title, `${head.accepted} of ${tasks.length}`],
      actions: head.actions,
      opens: { uri: plan.uri, line: head.line },
      children: tasks.map(taskRowOf),
      expanded,
    };
  });
  return [...rows, ...plan.fixes.map(taskRowOf)];
}

/** A real title fills the sidebar's width, so the facts are also rows below it, open while busy. */
function taskRow(parent: string, uri: string, task: TaskProgress | TaskState, nowS: number): Row {
  const inPlan = "line" in task;
  const id = `${parent} ${inPlan ? "task" : "fix"} ${task.id} ${String(isBusy(task))}`;
  const facts = [task.label, timeOf(task, nowS), ...(inPlan ? factsOf(task) : [])];
  const standing = facts.filter(Boolean).join(" · ");
  const lines = [standing, task.detail, task.account ?? ""];
  const opens = { uri, line: inPlan ? task.line : undefined };
  return {
    id,
    label: oneLine(nameOf(task), TITLE_LENGTH),
    description: isBusy(task) ? undefined : standing,
    tooltip: [nameOf(task), ...lines],
    look: lookOf(task),
    actions: task.actions,
    opens,
    children: lines.flatMap((line, index) =>
      line ? [{ ...note(`${id} ${index}`, line), opens }] : [],
    ),
    expanded: isBusy(task),
  };
}

function note(id: string, text: string): Row {
  return { id, label: "", description: oneLine(text), tooltip: [text], actions: [] };
}

export function boardRows({ agents, problems }: Board): Row[] {
  return [
    ...problems.map((problem) => ({
      id: problem,
      label: problem,
      tooltip: [problem],
      look: TASK_LOOKS.failed,
      actions: [],
    })),
    ...agents.map(({ key, name, summary, tasks }) => ({
      id: key,
      label: name,
      description: summary,
      tooltip: [name, summary],
      look: { icon: "hubot", ink: "grey" } as const,
      actions: [],
      children: tasks.map((task) => boardRow(key, task)),
      expanded: true,
    })),
  ];
}

// An agent says that its own task is done, and nothing has checked that.
const BOARD_LOOKS: Partial<Record<string, Look>> = {
  in_progress: TASK_LOOKS.in_progress,
  blocked: TASK_LOOKS.blocked,
  done: TASK_LOOKS.unverified,
};

function boardRow(agent: string, task: BoardTask): Row {
  const [label, description] = [`${task.id} ${task.title}`, task.facts.join(" · ")];
  return {
    id: `${agent} ${task.id}`,
    label: oneLine(label, TITLE_LENGTH),
    description,
    tooltip: [label, description],
    look: task.needsYou ? TASK_LOOKS.needs_approval : (BOARD_LOOKS[task.state] ?? TASK_LOOKS.pending),
    actions: task.actions,
    opens: task.plan ? { uri: task.plan } : undefined,
  };
}
