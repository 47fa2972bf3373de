import assert from "node:assert/strict";
import { test } from "node:test";
import { statusText, worthShowing } from "../src/view/status";
import { listed } from "./fixtures";

test("the status has title, state, count and activity, as plain text", () => {
  const plan = listed({ title: "Fix $(bug)", activity: "echo\n$(pwd)" });
  assert.equal(statusText(plan, true), "$(sync~spin) Fix \\$(bug) · running · 2/5 · echo \\$(pwd)");
});

test("a status that shares the bar keeps its state in words", () => {
  const plan = listed({ title: "A title that is far too long", activity: "Task 3" });
  assert.equal(statusText(plan, false), "$(sync~spin) A title that is far too… · running · 2/5");
});

test("a plan with no run of the moment is shown only while it is in front", () => {
  const [running, inFront, other] = [
    listed({ file: "a" }),
    listed({ file: "b", current: false }),
    listed({ file: "c", current: false }),
  ];
  assert.deepEqual(worthShowing([running, inFront, other], "b"), [running, inFront]);
});

test("finished runs do not pile up", () => {
  const [last, earlier] = [listed({ finished: true }), listed({ finished: true })];
  const running = listed({ file: "running" });
  assert.deepEqual(worthShowing([running, last, earlier]), [running]);
  assert.deepEqual(worthShowing([last, earlier]), [last]);
});
