import assert from "node:assert/strict";
import { test } from "node:test";
import { buttonOf, offersOf, taskAt } from "../src/actions/lookup";
import { action, need, plan, task } from "./fixtures";

test("a line belongs to the innermost task around it", () => {
  const state = plan({
    tasks: [task({ id: "outer", line: 3, endLine: 6 }), task({ id: "inner", line: 4, endLine: 4 })],
  });
  const ids = [2, 3, 4, 6, 7].map((line) => taskAt(state, line)?.id);
  assert.deepEqual(ids, [undefined, "outer", "inner", "outer", undefined]);
});

test("what answers a need comes first, and is not repeated", () => {
  const needs = [need({ actions: [action("Approve", "2")] })];
  assert.deepEqual(offersOf([action("Pause"), action("Approve", "2")], needs), [
    { action: action("Approve", "2"), reason: "Task 2 needs approval: It is high-risk." },
    { action: action("Pause") },
  ]);
});

test("handing back and sending comments do not look like Retry and Resume", () => {
  const [retry, resume] = [action("Retry", "2"), action("Resume")];
  assert.equal(buttonOf(retry, [retry]), "retry");
  assert.equal(buttonOf(retry, [action("Submit", "2"), retry]), "handBack");
  assert.equal(buttonOf(resume, []), "resume");
  assert.equal(buttonOf({ ...resume, arguments: [{ option: "comments" }] }, []), "send");
});
