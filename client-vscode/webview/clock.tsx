/** The time on the machine with the run, which goes on between its messages and never goes back. */

import { useEffect, useRef, useState } from "preact/hooks";

/** Well under a second, or a shown second would now and then be skipped. */
const TICK_MS = 200;

let aheadS = -Infinity;

/** A message is always late by some time, so the one that says the latest time is the truest. */
export function setClock(nowS: number): void {
  aheadS = Math.max(aheadS, nowS - performance.now() / 1000);
}

const now = () => performance.now() / 1000 + aheadS;

/** A text that depends on the time. Nothing else is redrawn for it. */
export function Ticking({ text }: { text: (nowS: number) => string }) {
  const [, redraw] = useState(0);
  const shown = text(now());
  const isOld = useRef<() => boolean>(() => false);
  isOld.current = () => text(now()) !== shown;
  useEffect(() => {
    const timer = setInterval(() => isOld.current() && redraw(performance.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return <>{shown}</>;
}
