/** The run panel's page. Preact sets every text as text, and keeps the focus across redraws. */

import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { PanelState } from "../src/panel/messages";
import { Graph } from "./graph";
import { Header, Needs } from "./header";
import { host } from "./host";
import { Results } from "./results";

function Panel({ panel, receivedAt }: { panel: PanelState; receivedAt: number }) {
  const [selected, select] = useState<string | undefined>(undefined);
  const [, redraw] = useState(0);
  useEffect(() => {
    const clock = setInterval(() => redraw(performance.now()), 1000);
    return () => clearInterval(clock);
  }, []);
  if (!panel.shown) return <p role="status">{panel.placeholder}</p>;

  const { listed, plan, needs } = panel.shown;
  const nowS = panel.nowS + (performance.now() - receivedAt) / 1000;
  return (
    <>
      <Header listed={listed} run={plan.run} nowS={nowS} />
      <Needs needs={needs} />
      <Graph tasks={plan.tasks} selected={selected} onSelect={select} />
      <Results plan={plan} nowS={nowS} selected={selected} onSelect={select} />
    </>
  );
}

window.addEventListener("message", ({ data: panel }: MessageEvent<PanelState>) => {
  host.setState({ file: panel.file });
  const main = document.querySelector("main");
  if (main) render(<Panel panel={panel} receivedAt={performance.now()} />, main);
});
host.postMessage({ type: "ready" });
