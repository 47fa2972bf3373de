import type { Action, PlanCommand } from "../messages";
import type { ListedNeed, PlanAction, PlanState, PlanTask } from "../protocol";

export function taskAt(plan: PlanState, line: number): PlanTask | undefined {
  // Of nested tasks, the innermost starts last.
  return plan.tasks.findLast((task) => task.line <= line && line <= task.endLine);
}

export function actionFor(
  owner: { actions: PlanAction[] } | undefined,
  command: PlanCommand,
): PlanAction | undefined {
  return owner?.actions.find((action) => action.command === command);
}

export function verbOf(action: Action): string {
  return action.command.replace(/^planrun\./, "");
}

/** The button of a row that stands for an action. A verb may mean two things, as Retry does. */
export function buttonOf(action: Action, beside: Action[]): string {
  if (action.command === "planrun.resume" && action.arguments[0].option === "comments") return "send";
  const isTakenOver = beside.some(({ command }) => command === "planrun.submit");
  return action.command === "planrun.retry" && isTakenOver ? "handBack" : verbOf(action);
}

export interface Offer {
  action: PlanAction;
  /** The need that the action answers. */
  reason?: string;
}

/** A plan's actions without repeats. Those that answer one of its needs come first. */
export function offersOf(ofPlan: PlanAction[], needs: ListedNeed[]): Offer[] {
  const urgent = needs.flatMap(({ actions, headline, reason }) =>
    actions.map((action) => ({ action, reason: `${headline}: ${reason}` })),
  );
  const offered = new Set(urgent.map(({ action }) => identity(action)));
  const rest = ofPlan.filter((action) => !offered.has(identity(action)));
  return [...urgent, ...rest.map((action) => ({ action }))];
}

export function identity(action: PlanAction): string {
  return JSON.stringify([action.command, action.arguments]);
}
