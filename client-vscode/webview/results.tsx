import { Fragment } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { factsOf, isBusy, iconOf, tagOf, timeOf } from "../src/appearance";
import type { PlanState, TaskProgress, PlanTask } from "../src/protocol";
import { host } from "./host";
import { Buttons, Icon, type Selection } from "./parts";

/** A line for each task. Up and Down move between them; the one in focus opens to show its buttons. */
export function Results(props: { plan: PlanState; nowS: number } & Selection) {
  const { plan, nowS, selected, onSelect } = props;
  const tasks = [...plan.tasks, ...plan.fixes];
  const headings = new Map(plan.groups.map((group) => [group.tasks[0], group]));
  const entry = (tasks.find(({ id }) => id === selected) ?? tasks[0])?.id;
  const list = useRef<HTMLElement>(null);
  const busy = tasks.find(isBusy)?.id;
  // The list keeps up with the work, except while the user is reading or working in it.
  useEffect(() => {
    if (busy === undefined || list.current?.matches(":hover, :focus-within")) return;
    document.getElementById(`result-${busy}`)?.scrollIntoView({ block: "center" });
  }, [busy]);

  function onKeyDown(event: KeyboardEvent, index: number): void {
    const moves = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: tasks.length - 1 };
    const next = tasks[(moves as Partial<Record<string, number>>)[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    document.getElementById(`result-${next.id}`)?.focus();
  }

  return (
    <section class="results" ref={list} aria-label="Tasks">
      {tasks.map((task, index) => {
        const group = headings.get(task.id);
        return (
          <Fragment key={task.id}>
            {group && (
              <h2>
                <span>{group.title}</span>
                <span class="quiet">{`${group.accepted}/${group.total}`}</span>
              </h2>
            )}
            <div class="result" aria-current={task.id === selected}>
              <button
                id={`result-${task.id}`}
                class="summary"
                tabIndex={task.id === entry ? 0 : -1}
                aria-expanded={task.id === selected}
                onFocus={(event) => event.currentTarget.matches(":active") || onSelect(task.id)}
                onClick={() => onSelect(task.id)}
                onKeyDown={(event) => onKeyDown(event, index)}
              >
                <Icon icon={iconOf(task)} />
                <span class="name">
                  <span class="tag">{tagOf(task)}</span> {task.title}
                </span>
                <span class="time">{timeOf(task, nowS)}</span>
                <span class="outcome">{outcomeOf(task)}</span>
              </button>
              {task.id === selected && <Details task={task} />}
            </div>
          </Fragment>
        );
      })}
      {plan.run && plan.run.remarks.length > 0 && (
        <>
          <h2>Remarks</h2>
          <ul>
            {plan.run.remarks.map((remark) => (
              <li key={remark}>{remark}</li>
            ))}
          </ul>
        </>
      )}
    </section>
  );
}

function outcomeOf({ label, detail, account, deferred }: TaskProgress): string {
  return [deferred ? "" : label, detail, account].filter(Boolean).join(" · ");
}

function Details({ task }: { task: TaskProgress | PlanTask }) {
  return (
    <div class="details">
      {"line" in task && <p class="quiet">{factsOf(task).join(" · ")}</p>}
      <div class="buttons">
        <Buttons actions={task.actions} />
        {"line" in task && (
          <button class="action" onClick={() => host.postMessage({ type: "reveal", line: task.line })}>
            Show in plan
          </button>
        )}
      </div>
    </div>
  );
}
