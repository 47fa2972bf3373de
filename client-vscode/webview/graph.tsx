import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isBusy, iconOf, nameOf, tagOf } from "../src/appearance";
import type { PlanTask } from "../src/protocol";
import { layOut, neighbour, NODE_HEIGHT, type Layout } from "./layout";
import { Icon, useUnlessChanged, type Item, type Selection } from "./parts";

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
  useLayoutEffect(() => {
    if (!frame.current?.matches(":hover, :focus-within")) centreOn(busy);
  }, [busy, layout]);
  useLayoutEffect(() => {
    if (!frame.current?.matches(":hover, :focus-within")) centreOn(selected);
  }, [selected]);

  if (!layout) {
    return <p class="quiet">The graph is drawn for plans of up to {MOST_DRAWN} tasks.</p>;
  }
  const entry = tasks.find(({ id }) => id === selected)?.id ?? busy ?? tasks[0]?.id;
  return (
    <div class="graph" ref={frame} role="group" aria-label="Dependency graph">
      <div class="canvas" style={{ width: `${layout.width}px`, height: `${layout.height}px` }}>
        <svg width={layout.width} height={layout.height} aria-hidden="true">
          <path d={layout.lines.join("")} />
        </svg>
        {tasks.map((task, index) => (
          <Node
            key={task.id}
            task={task}
            text={textOf(task)}
            width={vertices[index]?.width ?? 0}
            layout={layout}
            isSelected={task.id === selected}
            isEntry={task.id === entry}
            onSelect={onSelect}
          />
        ))}
      </div>
    </div>
  );
}

interface NodeProps extends Item {
  task: PlanTask;
  text: string;
  width: number;
  layout: Layout;
}

function Node(props: NodeProps) {
  const { task, text, width, layout, isSelected, isEntry, onSelect } = props;
  const { x, y } = layout.centres.get(task.id) ?? { x: 0, y: 0 };
  const place = { left: `${x - width / 2}px`, top: `${y - NODE_HEIGHT / 2}px` };
  const onKeyDown = (event: KeyboardEvent) => {
    const next = neighbour(layout, task.id, event.key);
    if (next === undefined) return;
    event.preventDefault();
    document.getElementById(`node-${next}`)?.focus();
  };
  return useUnlessChanged(props, () => (
    <button
      id={`node-${task.id}`}
      class={`node ${iconOf(task).colour}${isBusy(task) ? " busy" : ""}`}
      style={{ ...place, width: `${width}px`, height: `${NODE_HEIGHT}px` }}
      title={`${nameOf(task)}: ${task.label}`}
      aria-label={`${nameOf(task)}: ${task.label}`}
      aria-current={isSelected}
      tabIndex={isEntry ? 0 : -1}
      onFocus={() => onSelect(task.id)}
      onClick={() => document.getElementById(`result-${task.id}`)?.focus()}
      onKeyDown={onKeyDown}
    >
      <Icon icon={iconOf(task)} />
      <span>{text}</span>
    </button>
  ));
}
