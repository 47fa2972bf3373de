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
