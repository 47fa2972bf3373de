/** What the sidebar's three lists hold, as plain data. */

import type { Action } from "../messages";
import type {
  BoardParams,
  GroupState,
  ListedBoardTask,
  ListedNeed,
  ListedPlan,
  PlanState,
  TaskProgress,
  PlanTask,
} from "../protocol";
import {
  factsOf,
  isBusy,
  type StateIcon,
  iconOf,
  TONE_ICONS,
  nameOf,
  TASK_ICONS,
  timeOf,
} from "../appearance";
import { oneLine } from "../text";
import { statusSentence } from "../view/status";

const TITLE_LENGTH = 44;
const ROWS_IN_A_FOLD = 25;

export interface Row {
  /** VS Code keeps a row open or closed by its id, so a new id is what applies `expanded` again. */
  id: string;
  label: string;
  description?: string;
  tooltip: string[];
  icon?: StateIcon;
  actions: Action[];
  /** Set on a plan's row. */
  file?: string;
  opens?: { uri: string; line?: number };
  children?: Row[];
  expanded?: boolean;
}

export function needRows(
  needs: readonly ListedNeed[],
  plans: readonly PlanState[],
  board: BoardParams,
): Row[] {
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
      icon: TONE_ICONS[need.tone],
      actions: need.actions,
      opens,
      // What is being asked gets a line of its own, since the buttons cover the end of this one.
      children: [need.reason, need.command].flatMap((text, index) =>
        text ? [{ id: `${id} ${index}`, label: oneLine(text), tooltip, actions: [], opens }] : [],
      ),
      expanded: true,
    };
  });
  const ofBoard = board.agents.flatMap(({ key, name, tasks }) =>
    tasks
      .filter(({ needsYou }) => needsYou)
      .map((task): Row => {
        const row = boardRow(key, task);
        const title = { ...row, id: `${row.id} what`, description: undefined, icon: undefined };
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
    const expanded = (plan.current && !plan.finished) || listed.length === 1;
    const id = `${plan.file} ${plan.run ?? ""} ${String(expanded)}`;
    return {
      id,
      label: `${plan.accepted}/${plan.total} ${oneLine(plan.title, TITLE_LENGTH)}`,
      description: `${plan.label} · ${plan.place}`,
      tooltip: [statusSentence({ ...plan, activity: "" }), plan.place],
      icon: TONE_ICONS[plan.tone],
      actions: plan.actions,
      file: plan.file,
      opens: { uri: plan.uri },
      children: state ? rowsWithin(id, state, nowS) : [],
      expanded,
    };
  });
}

function rowsWithin(parent: string, plan: PlanState, nowS: number): Row[] {
  const groupOf = new Map(plan.groups.flatMap((group) => group.tasks.map((id) => [id, group])));
  const members = new Map<GroupState | PlanTask, PlanTask[]>();
  for (const task of plan.tasks) {
    const head = groupOf.get(task.id) ?? task;
    if (!members.has(head)) members.set(head, []);
    members.get(head)?.push(task);
  }
  const next = plan.tasks.find(({ state }) => state === "pending" || state === "waiting");
  const anyBusy = plan.tasks.some(isBusy);
  const taskRowOf = (task: TaskProgress | PlanTask) => taskRow(parent, plan.uri, task, nowS);
  const rows = [...members].map(([head, tasks]): Row => {
    if ("state" in head) return taskRowOf(head);
    const expanded = tasks.some(anyBusy ? isBusy : (task) => task === next);
    const id = `${parent} group ${head.id} ${String(expanded)}`;
    return {
      id,
      label: `${head.accepted}/${head.total} ${oneLine(head.title)}`,
      tooltip: [head.title, `${head.accepted} of ${head.total}`],
      actions: head.actions,
      opens: { uri: plan.uri, line: head.line },
      children: folded(id, tasks.map(taskRowOf)),
      expanded,
    };
  });
  return [...folded(parent, rows), ...plan.fixes.map(taskRowOf)];
}

/** A long list hides its busy rows, and VS Code fetches all of it again each time the count rises. */
function folded(parent: string, rows: Row[]): Row[] {
  if (rows.length <= 4 * ROWS_IN_A_FOLD) return rows;
  return Array.from({ length: Math.ceil(rows.length / ROWS_IN_A_FOLD) }, (_, index) => {
    const first = index * ROWS_IN_A_FOLD;
    const children = rows.slice(first, first + ROWS_IN_A_FOLD);
    const expanded = children.some((row) => row.expanded);
    const label = `${first + 1} to ${first + children.length}`;
    const id = `${parent} fold ${index} ${String(expanded)}`;
    return { id, label, tooltip: [label], actions: [], children, expanded };
  });
}

/** A real title fills the sidebar's width, so the facts are also rows below it, open while busy. */
function taskRow(parent: string, uri: string, task: TaskProgress | PlanTask, nowS: number): Row {
  const inPlan = "line" in task;
  // A click names its row by this, and must not answer a request that has come since.
  const subject = task.actions[0]?.arguments[0].subject ?? "";
  const id = `${parent} ${inPlan ? "task" : "fix"} ${task.id} ${String(isBusy(task))} ${subject}`;
  const facts = [task.label, timeOf(task, nowS), ...(inPlan ? factsOf(task) : [])];
  const summary = facts.filter(Boolean).join(" · ");
  const lines = [summary, task.detail, task.account];
  const opens = { uri, line: inPlan ? task.line : undefined };
  return {
    id,
    label: oneLine(nameOf(task), TITLE_LENGTH),
    description: isBusy(task) ? undefined : summary,
    tooltip: [nameOf(task), ...lines],
    icon: iconOf(task),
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

export function boardRows({ agents, problems }: BoardParams): Row[] {
  return [
    ...problems.map((problem) => ({
      id: problem,
      label: problem,
      tooltip: [problem],
      icon: TASK_ICONS.failed,
      actions: [],
    })),
    ...agents.map(({ key, name, summary, tasks }) => ({
      id: key,
      label: name,
      description: summary,
      tooltip: [name, summary],
      icon: { codicon: "hubot", colour: "grey" } as const,
      actions: [],
      children: tasks.map((task) => boardRow(key, task)),
      expanded: true,
    })),
  ];
}

// An agent says that its own task is done, and nothing has checked that.
const BOARD_ICONS: Partial<Record<string, StateIcon>> = {
  in_progress: TASK_ICONS.in_progress,
  blocked: TASK_ICONS.blocked,
  done: TASK_ICONS.unverified,
};

function boardRow(agent: string, task: ListedBoardTask): Row {
  const [label, description] = [`${task.id} ${task.title}`, task.facts.join(" · ")];
  return {
    id: `${agent} ${task.id}`,
    label: oneLine(label, TITLE_LENGTH),
    description,
    tooltip: [label, description],
    icon: task.needsYou
      ? TASK_ICONS.needs_approval
      : (BOARD_ICONS[task.state] ?? TASK_ICONS.pending),
    actions: task.actions,
    opens: task.plan ? { uri: task.plan } : undefined,
  };
}
