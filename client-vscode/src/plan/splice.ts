export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Applies edits as LSP does: offsets refer to the original, and ties keep their order. */
export function splice(original: string, edits: Splice[], eol: string): string {
  let result = "";
  let position = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    result += original.slice(position, start) + text.replace(/\r\n?|\n/g, eol);
    position = end;
  }
  return result + original.slice(position);
}
