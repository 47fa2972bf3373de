import assert from "node:assert/strict";
import { test } from "node:test";
import { splice } from "../src/plan/splice";

test("edits refer to the original text, in whatever order they come", () => {
  const edits = [
    { start: 9, end: 9, text: "one\n" },
    { start: 9, end: 9, text: "two\n" },
    { start: 3, end: 4, text: "x" },
  ];
  assert.equal(splice("- [ ] a\r\nend", edits, "\r\n"), "- [x] a\r\none\r\ntwo\r\nend");
});
