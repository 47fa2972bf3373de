import { taskAt } from "../actions/lookup";
import { documentAt } from "../plan/documents";
import type { PlanArgument, RunTarget } from "../protocol";
import type { PlanStore } from "../store";

/** The run or task that a command's argument means. The palette gives a line in place of a task. */
export function targetOf(argument: PlanArgument, store: PlanStore): RunTarget {
  const { task, line, subject } = argument;
  const uri = argument.uri ?? "";
  if (typeof line !== "number") return { uri, task, subject };
  const plan = store.planOf(documentAt(uri));
  const found = plan && taskAt(plan, line);
  if (!found) throw new Error("The cursor is not on a task. Move it to one.");
  return { uri, task: found.id, subject };
}
