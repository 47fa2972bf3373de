import { identity } from "../src/actions/lookup";
import type { Look } from "../src/looks";
import type { Action } from "../src/protocol";
import { host } from "./host";

export interface Selection {
  selected: string | undefined;
  onSelect: (id: string) => void;
}

export function Icon({ look: { icon, ink } }: { look: Look }) {
  const name = icon.replace("~spin", "");
  return <span class={`codicon codicon-${name} ${ink}`} aria-hidden="true" />;
}

/** `leading`: the first is what the user most likely wants. */
export function Buttons({ actions, leading }: { actions: Action[]; leading?: boolean }) {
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
