/** Keeps redraws from taking a click away, or giving it to a button that it was not meant for. */

/** About the time that a person needs to see a change and hold back a click. */
const SETTLING_MS = 500;
/** A press that never ends, as when the window loses the pointer, must not freeze the page. */
const LONGEST_PRESS_MS = 2000;
const NUDGE_PX = 4;

const settling = new WeakMap<Element, number>();
let press: number | undefined;
let waiting: (() => void) | undefined;

/** Calls `draw` now, or as soon as a click that has begun is over. A later call replaces it. */
export function redraw(draw: () => void): void {
  waiting = draw;
  if (press === undefined) drawWhatWaits();
}

function drawWhatWaits(): void {
  const draw = waiting;
  waiting = undefined;
  if (!draw) return;
  const isFirst = document.querySelector("header") === null;
  const before = places();
  draw();
  if (isFirst) return;
  for (const [button, { x, y }] of places()) {
    const old = before.get(button);
    if (!old || Math.hypot(x - old.x, y - old.y) > NUDGE_PX) settle(button);
  }
}

function places(): Map<Element, DOMRect> {
  const buttons = Array.from(document.querySelectorAll(".action"));
  return new Map(buttons.map((button) => [button, button.getBoundingClientRect()]));
}

/** A button that has just come or moved is dimmed for a moment, and takes no click. */
function settle(button: Element): void {
  clearTimeout(settling.get(button));
  button.setAttribute("aria-disabled", "true");
  settling.set(button, setTimeout(() => button.removeAttribute("aria-disabled"), SETTLING_MS));
}

function endPressIn(milliseconds: number): void {
  clearTimeout(press);
  press = setTimeout(() => {
    press = undefined;
    drawWhatWaits();
  }, milliseconds);
}

export function guardClicks(): void {
  let wasSettling = false;
  const buttonOf = ({ target }: Event) => (target as Element).closest("button");
  addEventListener("pointerdown", (event) => {
    wasSettling = buttonOf(event)?.hasAttribute("aria-disabled") ?? false;
    if (buttonOf(event)) endPressIn(LONGEST_PRESS_MS);
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    addEventListener(ending, () => press !== undefined && endPressIn(0));
  }
  const onClick = (event: MouseEvent) => {
    // `detail` counts the clicks in a row. It is 0 for a key, which goes by the focus and not the place.
    const isRepeat = event.detail > 1 && buttonOf(event)?.matches(".action");
    if (isRepeat || (event.detail > 0 && wasSettling)) event.stopPropagation();
  };
  addEventListener("click", onClick, { capture: true });
}
