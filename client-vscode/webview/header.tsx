import type { ListedNeed, ListedPlan, RunProgress } from "../src/protocol";
import { duration, TONE_ICONS } from "../src/appearance";
import { host } from "./host";
import { Buttons, Icon } from "./parts";

export function Header(props: { listed: ListedPlan; run: RunProgress | null; nowS: number }) {
  const { listed, run, nowS } = props;
  const icon = TONE_ICONS[listed.tone];
  const main = listed.actions.filter((action) => action.main);
  const elapsed = run && duration((run.endedAt ?? nowS) - run.startedAt);
  return (
    <header>
      <div class="top">
        <h1 title={listed.place}>{listed.title}</h1>
        <div class="buttons" role="group" aria-label="Run controls">
          <Buttons actions={main} leading={listed.tone === "idle" || listed.tone === "paused"} />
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
        {elapsed && <span title={run.spent && `Spent on work: ${run.spent}`}>{elapsed} elapsed</span>}
        {run?.estimate && (
          <span title="Waits for you and the final review are not counted.">{run.estimate}</span>
        )}
      </p>
      <p class="activity" title={listed.activity}>
        {listed.activity}
      </p>
    </header>
  );
}

export function Needs({ needs }: { needs: ListedNeed[] }) {
  if (needs.length === 0) return null;
  return (
    <section aria-label="Needs you">
      {needs.map(({ key, tone, headline, reason, detail, actions }) => (
        <article key={key} class={`need ${tone}`} aria-label={headline}>
          <h2>
            <Icon icon={TONE_ICONS[tone]} /> {headline}
          </h2>
          <p>{reason}</p>
          {detail && <pre tabIndex={0}>{detail}</pre>}
          <div class="buttons">
            <Buttons actions={actions} leading />
          </div>
        </article>
      ))}
    </section>
  );
}
