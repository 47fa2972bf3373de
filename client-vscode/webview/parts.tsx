import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { identity } from "../src/actions/lookup";
import type { StateIcon } from "../src/appearance";
import type { PlanAction } from "../src/protocol";
import { host } from "./host";

export interface Selection {
  selected: string | undefined;
  onSelect: (id: string) => void;
}

/** One task in the graph or the list. `isEntry`: Tab stops at this one. */
export interface Item extends Pick<Selection, "onSelect"> {
  isSelected: boolean;
  isEntry: boolean;
}

/** Preact passes over a part that it has drawn before, so a redraw costs only what changed. */
export function useUnlessChanged(props: object, draw: () => VNode): VNode {
  return useMemo(draw, Object.values(props));
}

export function Icon({ icon: { codicon, colour } }: { icon: StateIcon }) {
  const name = codicon.replace("~spin", "");
  return <span class={`codicon codicon-${name} ${colour}`} aria-hidden="true" />;
}

/** `leading`: the first is what the user most likely wants. */
export function Buttons({ actions, leading }: { actions: PlanAction[]; leading?: boolean }) {
  return (
    <>
      {actions.map((action, index) => (
        // Keyed by what it does, so that Enter on a focused button never lands on its successor.
        <button
          key={identity(action)}
          class={leading && index === 0 ? "action leading" : "action"}
          onClick={() => host.postMessage({ type: "act", action })}
        >
          {action.title}
        </button>
      ))}
    </>
  );
}
