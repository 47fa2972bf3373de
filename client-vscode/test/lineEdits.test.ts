import assert from "node:assert/strict";
import { test } from "node:test";
import { lineEdits } from "../src/records/lineEdits";

test("lines that stay are left alone, between a changed heading and new output", () => {
  assert.deepEqual(lineEdits(["run", "a", "b", "5%"], ["ran", "a", "new", "b", "9%", "c"]), [
    { start: 0, end: 1, lines: ["ran"] },
    { start: 2, end: 2, lines: ["new"] },
    { start: 3, end: 4, lines: ["9%", "c"] },
  ]);
});

test("the edits give the new lines, however little is shared", () => {
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const someLines = () => Array.from({ length: below(60) }, () => String(below(6)));
  for (let round = 0; round < 300; round++) {
    const [lines, after] = [someLines(), someLines()];
    for (const { start, end, lines: added } of lineEdits(lines, after).reverse()) {
      lines.splice(start, end - start, ...added);
    }
    assert.deepEqual(lines, after);
  }
});
