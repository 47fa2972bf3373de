export interface Difference {
  start: number;
  end: number;
  replacement: string;
}

/**
 * One replacement that turns `from` into `to`. It covers whole lines, so that it never splits a
 * CRLF or a surrogate pair, and leaves the lines around it, with their cursors and folds, alone.
 */
export function difference(from: string, to: string): Difference {
  const old = from.split(/(?<=\n)/);
  const wanted = to.split(/(?<=\n)/);
  const shorter = Math.min(old.length, wanted.length);
  let head = 0;
  while (head < shorter && old[head] === wanted[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
  return {
    start: old.slice(0, head).join("").length,
    end: old.slice(0, old.length - tail).join("").length,
    replacement: wanted.slice(head, wanted.length - tail).join(""),
  };
}
