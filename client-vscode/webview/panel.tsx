/** The run panel's page. Preact sets every text as text, and keeps the focus across redraws. */

import { render } from "preact";
import { useState } from "preact/hooks";
import type { PanelState, PanelUpdate } from "../src/panel/messages";
import type { PlanTask } from "../src/protocol";
import { guardClicks, redraw } from "./clicks";
import { setClock } from "./clock";
import { Graph } from "./graph";
import { Header } from "./header";
import { host } from "./host";
import { Needs } from "./needs";
import { Results } from "./results";

function Panel({ state, tasks }: { state: PanelState; tasks: PlanTask[] }) {
  const [selected, select] = useState<string | undefined>(undefined);
  if (!state.shown) return <p role="status">{state.placeholder}</p>;

  const { listed, plan, needs } = state.shown;
  return (
    <>
      <Header listed={listed} run={plan.run} />
      <Needs needs={needs} />
      <div class="work">
        <Graph tasks={tasks} selected={selected} onSelect={select} />
        <Results plan={{ ...plan, tasks }} selected={selected} onSelect={select} />
      </div>
    </>
  );
}

let known: PlanTask[] = [];

window.addEventListener("message", ({ data: { state, tasks } }: MessageEvent<PanelUpdate>) => {
  const all = tasks.flatMap((task, index) => task ?? known[index] ?? []);
  // This one was meant for the page before a reload. The answer to "ready" has every task.
  if (all.length < tasks.length) return;
  known = all;
  setClock(state.nowS);
  if (!document.querySelector("main > *")) host.setState({ file: state.file });
  redraw(() => {
    const main = document.querySelector("main");
    host.postMessage({ type: "drawn" });
    if (main) render(<Panel state={state} tasks={all} />, main);
  });
});
guardClicks();
host.postMessage({ type: "ready" });
