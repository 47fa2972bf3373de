import type { ListedPlan, RunProgress } from "../src/protocol";
import { duration, TONE_ICONS } from "../src/appearance";
import { Ticking } from "./clock";
import { host } from "./host";
import { Buttons, Icon } from "./parts";

export function Header({ listed, run }: { listed: ListedPlan; run: RunProgress | null }) {
  const icon = TONE_ICONS[listed.tone];
  const main = listed.actions.filter((action) => action.main);
  // These come and go, so they stand on the side where that moves no other button.
  const views = main.filter(({ command }) => command === "planrun.diff" || command === "planrun.log");
  const controls = main.filter((action) => !views.includes(action));
  return (
    <header>
      <div class="top">
        <h1 title={`${listed.title}\n${listed.place}`}>{listed.title}</h1>
        <div class="buttons" role="group" aria-label="Run controls">
          <Buttons actions={views} />
          <Buttons actions={controls} leading={listed.tone === "idle" || listed.tone === "paused"} />
          <button class="action" onClick={() => host.postMessage({ type: "more" })}>
            More…
          </button>
        </div>
      </div>
      <progress class={icon.colour} max={listed.total} value={listed.accepted} aria-label="Tasks" />
      <p class="standing">
        <span role="status">
          <Icon icon={icon} /> <strong>{listed.label}</strong> · {listed.accepted} of {listed.total}
        </span>
        {run && (
          <span class="elapsed" title={run.spent && `Spent on work: ${run.spent}`}>
            <Ticking text={(nowS) => elapsed(run, nowS)} />
          </span>
        )}
        {run?.estimate && (
          <span title={`${run.estimate}. Waits for you and the final review are not counted.`}>
            {run.estimate}
          </span>
        )}
        {run?.sandbox && (
          <span class="quiet" title={run.sandbox.gaps}>
            {run.sandbox.label}
          </span>
        )}
      </p>
      <p class="activity" title={listed.activity}>
        {listed.activity}
      </p>
    </header>
  );
}

/** A clock that stands says why, or it would look frozen, and seem to jump on a retry. */
function elapsed({ startedAt, endedAt, tone }: RunProgress, nowS: number): string {
  if (endedAt === null) return `${duration(nowS - startedAt)} elapsed`;
  return `${tone === "failed" ? "stopped after" : "took"} ${duration(endedAt - startedAt)}`;
}
