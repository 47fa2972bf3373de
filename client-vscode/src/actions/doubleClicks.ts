import type { Action } from "../messages";

/** The longest gap that systems take for a double click by default. */
const DOUBLE_CLICK_MS = 500;

type Command = Action["command"];

const ONLY_SHOWS = new Set<Command>(["planrun.log", "planrun.diff", "planrun.report"]);
const ANSWERS = new Set<Command>([
  "planrun.approve",
  "planrun.reject",
  "planrun.confirm",
  "planrun.reply",
]);

export interface Click {
  command: Command;
  argument: { uri?: string | null; task?: string | number | null };
  /** A lens stays above its task, so no other task's can have slid under the pointer. */
  onLens?: boolean;
}

/**
 * Drops the second click of a double click. The first may have redrawn the view by then, so that
 * the second lands on the task's next button, or on the answer to the next thing that waits.
 */
export class DoubleClicks {
  private readonly underWay = new Set<string>();
  private last: (Click & { at: number }) | undefined;

  constructor(private readonly now: () => number = () => performance.now()) {}

  /** Resolves to false for a click that is dropped. */
  async once(click: Click, work: () => Promise<boolean>): Promise<boolean> {
    const key = JSON.stringify(click);
    if (this.underWay.has(key)) return false;
    if (!ONLY_SHOWS.has(click.command)) {
      if (this.followsAtOnce(click)) return false;
      this.last = { ...click, at: this.now() };
    }
    this.underWay.add(key);
    try {
      return await work();
    } finally {
      this.underWay.delete(key);
    }
  }

  private followsAtOnce({ command, argument: { uri, task }, onLens }: Click): boolean {
    const { last } = this;
    if (!last || this.now() - last.at > DOUBLE_CLICK_MS) return false;
    const sameTarget = last.argument.uri === uri && last.argument.task === task;
    return sameTarget || (!onLens && ANSWERS.has(last.command) && ANSWERS.has(command));
  }
}
