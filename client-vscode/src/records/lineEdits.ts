/** Replaces the lines from `start` up to `end`. */
export interface LineEdit {
  start: number;
  end: number;
  lines: string[];
}

const MOST_EDITS = 10;

/**
 * The edits between two versions of a log, in which lines are added anywhere and a few are redrawn.
 * It takes linear time, where a true diff of thousands of new lines would take seconds.
 */
export function lineEdits(before: string[], after: string[]): LineEdit[] {
  const edits: LineEdit[] = [];
  let [old, now] = [0, 0];
  while (old < before.length || now < after.length) {
    if (before[old] === after[now]) {
      [old, now] = [old + 1, now + 1];
      continue;
    }
    // The two meet again at the first old line that is still to come.
    const toCome = new Set(edits.length < MOST_EDITS ? after.slice(now) : []);
    const found = before.slice(old).find((line) => toCome.has(line));
    const end = found === undefined ? before.length : before.indexOf(found, old);
    const next = found === undefined ? after.length : after.indexOf(found, now);
    edits.push({ start: old, end, lines: after.slice(now, next) });
    [old, now] = [end, next];
  }
  return edits;
}
