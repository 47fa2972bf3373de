import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { factsOf, isBusy, iconOf, tagOf, timeOf } from "../src/appearance";
import type { PlanState, TaskProgress, PlanTask } from "../src/protocol";
import { Ticking } from "./clock";
import { host } from "./host";
import { Buttons, Icon, useUnlessChanged, type Item, type Selection } from "./parts";

/** A line for each task. Up and Down move between them; the one in focus opens to show its buttons. */
export function Results({ plan, selected, onSelect }: { plan: PlanState } & Selection) {
  const tasks = [...plan.tasks, ...plan.fixes];
  const sandbox = plan.run?.sandbox;
  const remarks = [...(plan.run?.remarks ?? []), ...(sandbox?.gaps ? [`${sandbox.label}. ${sandbox.gaps}`] : [])];
  const headings = new Map(plan.groups.map((group) => [group.tasks[0], group]));
  const entry = (tasks.find(({ id }) => id === selected) ?? tasks[0])?.id;
  const list = useRef<HTMLElement>(null);
  const busy = tasks.find(isBusy)?.id;
  // The list keeps up with the work, except while the user is reading or working in it.
  useLayoutEffect(() => {
    if (busy === undefined || list.current?.matches(":hover, :focus-within")) return;
    // Not `scrollIntoView`, which would scroll the graph out of sight too.
    const row = document.getElementById(`result-${busy}`);
    if (row && list.current) list.current.scrollTop = row.offsetTop - list.current.clientHeight / 3;
  }, [busy]);

  function onKeyDown(event: KeyboardEvent): void {
    const index = tasks.findIndex(({ id }) => `result-${id}` === (event.target as Element).id);
    if (index < 0) return;
    const moves = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: tasks.length - 1 };
    const next = tasks[(moves as Partial<Record<string, number>>)[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    document.getElementById(`result-${next.id}`)?.focus();
  }

  return (
    <section class="results" ref={list} aria-label="Tasks" onKeyDown={onKeyDown}>
      {tasks.map((task) => {
        const group = headings.get(task.id);
        return (
          <Fragment key={task.id}>
            {group && (
              <h2>
                <span>{group.title}</span>
                <span class="quiet">{`${group.accepted}/${group.total}`}</span>
              </h2>
            )}
            <Result
              task={task}
              isSelected={task.id === selected}
              isEntry={task.id === entry}
              onSelect={onSelect}
            />
          </Fragment>
        );
      })}
      {remarks.length > 0 && (
        <>
          <h2>Remarks</h2>
          <ul>
            {remarks.map((remark) => (
              <li key={remark}>{remark}</li>
            ))}
          </ul>
        </>
      )}
    </section>
  );
}

function Result(props: { task: TaskProgress } & Item) {
  const { task, isSelected, isEntry, onSelect } = props;
  const time = (nowS: number) => timeOf(task, nowS);
  return useUnlessChanged(props, () => (
    <div class="result" aria-current={isSelected}>
      <button
        id={`result-${task.id}`}
        class="summary"
        tabIndex={isEntry ? 0 : -1}
        aria-expanded={isSelected}
        onFocus={(event) => event.currentTarget.matches(":active") || onSelect(task.id)}
        onClick={() => onSelect(task.id)}
      >
        <Icon icon={iconOf(task)} />
        <span class="name">
          <span class="tag">{tagOf(task)}</span> {task.title}
        </span>
        <span class="time">{task.workingSince === null ? time(0) : <Ticking text={time} />}</span>
        <span class="outcome">{outcomeOf(task)}</span>
      </button>
      {isSelected && <Details task={task} />}
    </div>
  ));
}

function outcomeOf({ label, detail, account, deferred }: TaskProgress): string {
  return [deferred ? "" : label, detail, account].filter(Boolean).join(" · ");
}

/** The outcome changes its length all the time, so the whole of it comes below the buttons. */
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
      <p class="in-full">{outcomeOf(task)}</p>
    </div>
  );
}
