import type { ListedPlan } from "../protocol";
import { TONE_ICONS } from "../appearance";
import { oneLine, plainLabel } from "../text";

/** The plans for the status bar: unfinished runs and the active plan, else the last run. */
export function worthShowing(plans: readonly ListedPlan[], inFront?: string): ListedPlan[] {
  const isUnfinished = ({ current, finished, tone }: ListedPlan) =>
    current && !finished && tone !== "idle";
  const shown = plans.filter((plan) => isUnfinished(plan) || plan.file === inFront);
  return shown.length > 0 ? shown : plans.filter((plan) => plan.current).slice(0, 1);
}

/** `room` is false where several runs share the bar. */
export function statusText(plan: ListedPlan, room: boolean): string {
  const parts = [
    plainLabel(plan.title, room ? 32 : 24),
    plainLabel(plan.label),
    `${plan.accepted}/${plan.total}`,
    room ? plainLabel(plan.activity, 48) : "",
  ];
  return `$(${TONE_ICONS[plan.tone].codicon}) ${parts.filter(Boolean).join(" · ")}`;
}

/** The same in full and with no icon, for tooltips and for screen readers. */
export function statusSentence({ title, label, accepted, total, activity }: ListedPlan): string {
  return oneLine(`${title}: ${label}, ${accepted} of ${total}. ${activity}`);
}
