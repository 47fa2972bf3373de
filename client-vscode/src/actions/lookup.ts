import type { Action, PlanState, TaskState } from "../protocol";

export function taskAt(plan: PlanState, line: number): TaskState | undefined {
  // Of nested tasks, the innermost starts last.
  return plan.tasks.findLast((task) => task.line <= line && line <= task.endLine);
}

export function actionFor(
  owner: PlanState | TaskState | undefined,
  command: string,
): Action | undefined {
  return owner?.actions.find((action) => action.command === command);
}

export interface Offer {
  action: Action;
  /** The message of the prompt that the action answers. */
  reason?: string;
}

/** What a plan offers, its prompts' actions first, and nothing twice. */
export function offersOf(plan: PlanState): Offer[] {
  const urgent = plan.prompts.flatMap(({ actions, message }) =>
    actions.map((action) => ({ action, reason: message })),
  );
  const offered = new Set(urgent.map(({ action }) => identity(action)));
  const rest = plan.actions.filter((action) => !offered.has(identity(action)));
  return [...urgent, ...rest.map((action) => ({ action }))];
}

function identity(action: Action): string {
  return JSON.stringify([action.command, action.arguments]);
}
