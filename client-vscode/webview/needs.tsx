import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { TONE_ICONS } from "../src/appearance";
import type { ListedNeed } from "../src/protocol";
import { Buttons, Icon } from "./parts";

/** In the order in which they came, so that a new one never takes the place of one that is there. */
export function Needs({ needs }: { needs: ListedNeed[] }) {
  const order = useRef<string[]>([]);
  const byKey = new Map(needs.map((need) => [need.key, need]));
  order.current = [...new Set([...order.current, ...byKey.keys()])].filter((key) => byKey.has(key));
  if (needs.length === 0) return null;
  return (
    <section class="needs" aria-label="Needs you">
      {needs.length > 1 && <p>{needs.length} things need you</p>}
      <div class="stack">
        {order.current.flatMap((key) => byKey.get(key) ?? []).map((need) => (
          <Need key={need.key} need={need} />
        ))}
      </div>
    </section>
  );
}

function Need({ need: { tone, headline, reason, detail, actions } }: { need: ListedNeed }) {
  return (
    <article class={`need ${tone}`} aria-label={headline}>
      <h2>
        <Icon icon={TONE_ICONS[tone]} /> {headline}
      </h2>
      <p class="reason">{reason}</p>
      {detail && <Detail text={detail} fromItsEnd={tone === "failed"} />}
      <div class="buttons">
        <Buttons actions={actions} leading />
      </div>
    </article>
  );
}

/** All of a command, a diff or an output. If it does not fit, that is said in words. */
function Detail({ text, fromItsEnd }: { text: string; fromItsEnd: boolean }) {
  const box = useRef<HTMLPreElement>(null);
  const [isLong, setLong] = useState(false);
  useLayoutEffect(() => {
    const pre = box.current;
    if (!pre) return;
    const measure = () => setLong(pre.scrollHeight > pre.clientHeight + 1);
    const sizes = new ResizeObserver(measure);
    sizes.observe(pre);
    measure();
    return () => sizes.disconnect();
  }, [text]);
  useLayoutEffect(() => {
    if (fromItsEnd) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, fromItsEnd, isLong]);
  const count = text.trimEnd().split("\n").length;
  const size = count > 1 ? `${count.toLocaleString("en")} lines` : `${text.length} characters`;
  return (
    <>
      <pre ref={box} class={isLong ? "long" : undefined} tabIndex={0}>
        {text}
      </pre>
      {isLong && <p class="more">Scroll to see all {size}.</p>}
    </>
  );
}
