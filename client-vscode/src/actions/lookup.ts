import type { Need } from "../listing";
import type { Action, PlanState, TaskState } from "../protocol";

export function taskAt(plan: PlanState, line: number): TaskState | undefined {
  // Of nested tasks, the innermost starts last.
  return plan.tasks.findLast((task) => task.line <= line && line <= task.endLine);
}

export function actionFor(
  owner: { actions: Action[] } | undefined,
  command: string,
): Action | undefined {
  return owner?.actions.find((action) => action.command === command);
}

export function verbOf(action: Action): string {
  return action.command.replace(/^planrun\./, "");
}

export interface Offer {
  action: Action;
  /** The need that the action answers. */
  reason?: string;
}

/** What a plan offers, what answers its needs first, and nothing twice. */
export function offersOf(ofPlan: Action[], needs: Need[]): Offer[] {
  const urgent = needs.flatMap(({ actions, headline, reason }) =>
    actions.map((action) => ({ action, reason: `${headline}: ${reason}` })),
  );
  const offered = new Set(urgent.map(({ action }) => identity(action)));
  const rest = ofPlan.filter((action) => !offered.has(identity(action)));
  return [...urgent, ...rest.map((action) => ({ action }))];
}

export function identity(action: Action): string {
  return JSON.stringify([action.command, action.arguments]);
}
