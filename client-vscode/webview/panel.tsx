/** The run panel's page. Preact sets every text as text, and keeps the focus across redraws. */

import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Scene } from "../src/panel/messages";
import { Graph } from "./graph";
import { Header, Needs } from "./header";
import { host } from "./host";
import { Results } from "./results";

function Panel({ scene, receivedAt }: { scene: Scene; receivedAt: number }) {
  const [selected, select] = useState<string | undefined>(undefined);
  const [, redraw] = useState(0);
  useEffect(() => {
    const clock = setInterval(() => redraw(performance.now()), 1000);
    return () => clearInterval(clock);
  }, []);
  if (!scene.shown) return <p role="status">{scene.absence}</p>;

  const { listed, plan, needs } = scene.shown;
  const nowS = scene.nowS + (performance.now() - receivedAt) / 1000;
  return (
    <>
      <Header listed={listed} run={plan.run} nowS={nowS} />
      <Needs needs={needs} />
      <Graph tasks={plan.tasks} selected={selected} onSelect={select} />
      <Results plan={plan} nowS={nowS} selected={selected} onSelect={select} />
    </>
  );
}

window.addEventListener("message", ({ data: scene }: MessageEvent<Scene>) => {
  host.setState({ file: scene.file });
  const main = document.querySelector("main");
  if (main) render(<Panel scene={scene} receivedAt={performance.now()} />, main);
});
host.postMessage({ type: "ready" });
