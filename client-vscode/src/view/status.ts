import type { PlanState, Tone } from "../protocol";
import { oneLine, plainLabel } from "../text";

const TITLE_LENGTH = 32;
const ACTIVITY_LENGTH = 48;

const ICONS: Record<Tone, string> = {
  working: "sync~spin",
  attention: "bell-dot",
  failed: "error",
  paused: "debug-pause",
  done: "pass",
};

/** The plans worth a place in the status bar, the most pressing first. */
export function byUrgency(plans: readonly PlanState[], active: PlanState | undefined): PlanState[] {
  const urgency = (plan: PlanState): number => {
    const tone = plan.run?.tone;
    const inFront = plan === active ? 1 : 0;
    if (tone === "attention" || tone === "failed") return 6 + inFront;
    if (tone === "working") return 4 + inFront;
    return 2 * inFront;
  };
  return plans
    .filter((plan) => plan.run !== null || plan === active)
    .sort((a, b) => urgency(b) - urgency(a));
}

export function statusText({ title, run }: PlanState): string {
  const name = plainLabel(title, TITLE_LENGTH);
  if (!run) return `$(checklist) ${name}`;
  const parts = [
    name,
    plainLabel(run.label),
    `${run.accepted}/${run.total}`,
    plainLabel(run.activity, ACTIVITY_LENGTH),
  ];
  return `$(${ICONS[run.tone]}) ${parts.filter(Boolean).join(" · ")}`;
}

/** The same in full and with no icon, for the tooltip and for screen readers. */
export function statusSentence({ title, run }: PlanState): string {
  if (!run) return oneLine(title);
  const progress = `${title}: ${run.label}, ${run.accepted} of ${run.total} accepted.`;
  return oneLine(`${progress} ${run.activity}`);
}
