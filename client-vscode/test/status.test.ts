import assert from "node:assert/strict";
import { test } from "node:test";
import { byUrgency, statusText } from "../src/view/status";
import { plan, run } from "./fixtures";

test("the status has title, state, count and activity, as plain text", () => {
  const state = plan({ title: "Fix $(bug)", run: run({ activity: "echo\n$(pwd)" }) });
  assert.equal(statusText(state), "$(sync~spin) Fix \\$(bug) · Running · 2/5 · echo \\$(pwd)");
});

test("an empty activity leaves no separator", () => {
  assert.equal(statusText(plan({ run: run() })), "$(sync~spin) Greet · Running · 2/5");
});

test("what needs the user comes before work, and work before the plan in front", () => {
  const [inFront, idle] = [plan({ title: "in front" }), plan({ title: "idle" })];
  const done = plan({ run: run({ tone: "done" }) });
  const working = plan({ run: run() });
  const waiting = plan({ run: run({ tone: "attention" }) });
  assert.deepEqual(byUrgency([done, idle, inFront, working, waiting], inFront), [
    waiting,
    working,
    inFront,
    done,
  ]);
});
