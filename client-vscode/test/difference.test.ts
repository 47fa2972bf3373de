import assert from "node:assert/strict";
import { test } from "node:test";
import { difference } from "../src/plan/difference";

test("applying a difference gives the wanted text", () => {
  const texts = ["", "a", "a\n", "a\na\n", "a\r\nb\r\n", "a\nb  \nc", "🙂\n", "🙁\n"];
  for (const from of texts) {
    for (const to of texts) {
      const { start, end, replacement } = difference(from, to);
      assert.equal(from.slice(0, start) + replacement + from.slice(end), to);
    }
  }
});

test("unchanged lines at either end are left alone", () => {
  assert.deepEqual(difference("a\nb\nc\n", "a\nb \nc\n"), { start: 2, end: 4, replacement: "b \n" });
});
