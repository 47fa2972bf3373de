import type { ListedPlan } from "../listing";
import { MOOD_LOOKS } from "../looks";
import { oneLine, plainLabel } from "../text";

/** The runs of the moment and the plan in front, in the server's order. */
export function worthShowing(plans: readonly ListedPlan[], inFront?: string): ListedPlan[] {
  return plans.filter((plan) => plan.current || plan.file === inFront);
}

/** `room` is false where several runs share the bar. */
export function statusText(plan: ListedPlan, room: boolean): string {
  const parts = [
    plainLabel(plan.title, room ? 32 : 24),
    plainLabel(plan.label),
    `${plan.accepted}/${plan.total}`,
    room ? plainLabel(plan.activity, 48) : "",
  ];
  return `$(${MOOD_LOOKS[plan.tone].icon}) ${parts.filter(Boolean).join(" · ")}`;
}

/** The same in full and with no icon, for tooltips and for screen readers. */
export function statusSentence({ title, label, accepted, total, activity }: ListedPlan): string {
  return oneLine(`${title}: ${label}, ${accepted} of ${total}. ${activity}`);
}
