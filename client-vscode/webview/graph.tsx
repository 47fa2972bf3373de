import { useEffect, useMemo, useRef } from "preact/hooks";
import { isBusy, iconOf, nameOf, tagOf } from "../src/appearance";
import type { PlanTask } from "../src/protocol";
import { layOut, neighbour, NODE_HEIGHT } from "./layout";
import { Icon, type Selection } from "./parts";

const MOST_DRAWN = 300;
const MOST_WITH_TITLES = 8;

/** One stop for Tab. The arrow keys move within it, and Enter goes to the task's result. */
export function Graph({ tasks, selected, onSelect }: { tasks: PlanTask[] } & Selection) {
  const textOf = (task: PlanTask) =>
    (tasks.length > MOST_WITH_TITLES && tagOf(task)) || nameOf(task);
  const vertices = tasks.slice(0, MOST_DRAWN + 1).map((task) => ({
    id: task.id,
    dependsOn: task.dependsOn,
    width: Math.min(34 + 7.5 * textOf(task).length, 150),
  }));
  const layout = useMemo(
    () => (vertices.length > MOST_DRAWN ? undefined : layOut(vertices)),
    [JSON.stringify(vertices)],
  );
  const frame = useRef<HTMLDivElement>(null);
  const busy = tasks.find(isBusy)?.id;
  const centreOn = (id: string | undefined) => {
    const [centre, box] = [layout?.centres.get(id ?? ""), frame.current];
    if (!centre || !box) return;
    box.scrollTo(centre.x - box.clientWidth / 2, centre.y - box.clientHeight / 2);
  };
  // The view keeps up with the work, except while the user is looking around in it.
  useEffect(() => {
    if (!frame.current?.matches(":hover, :focus-within")) centreOn(busy);
  }, [busy, layout]);
  useEffect(() => {
    if (!frame.current?.matches(":hover, :focus-within")) centreOn(selected);
  }, [selected]);

  if (!layout) {
    return <p class="quiet">The graph is drawn for plans of up to {MOST_DRAWN} tasks.</p>;
  }
  const entry = tasks.find(({ id }) => id === selected)?.id ?? busy ?? tasks[0]?.id;
  const onKeyDown = (event: KeyboardEvent, from: string) => {
    const next = neighbour(layout, from, event.key);
    if (next === undefined) return;
    event.preventDefault();
    document.getElementById(`node-${next}`)?.focus();
  };
  return (
    <div class="graph" ref={frame} role="group" aria-label="Dependency graph">
      <div class="canvas" style={{ width: `${layout.width}px`, height: `${layout.height}px` }}>
        <svg width={layout.width} height={layout.height} aria-hidden="true">
          <path d={layout.lines.join("")} />
        </svg>
        {tasks.map((task, index) => {
          const { x, y } = layout.centres.get(task.id) ?? { x: 0, y: 0 };
          const width = vertices[index]?.width ?? 0;
          const place = { left: `${x - width / 2}px`, top: `${y - NODE_HEIGHT / 2}px` };
          return (
            <button
              key={task.id}
              id={`node-${task.id}`}
              class={`node ${iconOf(task).colour}${isBusy(task) ? " busy" : ""}`}
              style={{ ...place, width: `${width}px`, height: `${NODE_HEIGHT}px` }}
              title={`${nameOf(task)}: ${task.label}`}
              aria-label={`${nameOf(task)}: ${task.label}`}
              aria-current={task.id === selected}
              tabIndex={task.id === entry ? 0 : -1}
              onFocus={() => onSelect(task.id)}
              onClick={() => document.getElementById(`result-${task.id}`)?.focus()}
              onKeyDown={(event) => onKeyDown(event, task.id)}
            >
              <Icon icon={iconOf(task)} />
              <span>{textOf(task)}</span>
            </button>
          );
        })}
      </div>
    </div>
  );
}
