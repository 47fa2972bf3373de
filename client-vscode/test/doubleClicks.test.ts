import assert from "node:assert/strict";
import { test } from "node:test";
import { type Click, DoubleClicks } from "../src/actions/doubleClicks";

const on = (command: Click["command"], task: string): Click => ({
  command,
  argument: { uri: "file:///PLAN.md", task },
});
const done = () => Promise.resolve(true);

test("a click is dropped for as long as the same action is under way", async () => {
  let now = 0;
  let finish = (): void => undefined;
  const clicks = new DoubleClicks(() => now);
  const slow = new Promise<boolean>((resolve) => (finish = () => resolve(true)));
  const first = clicks.once(on("planrun.retry", "1"), () => slow);
  now = 5000;
  assert.equal(await clicks.once(on("planrun.retry", "1"), done), false);
  finish();
  assert.equal(await first, true);
  assert.equal(await clicks.once(on("planrun.retry", "1"), done), true);
});

test("a double click never reaches the button that took the first one's place", async () => {
  let now = 0;
  const clicks = new DoubleClicks(() => now);
  await clicks.once(on("planrun.approve", "1"), done);
  now = 300;
  assert.equal(await clicks.once(on("planrun.skip", "1"), done), false);
  assert.equal(await clicks.once(on("planrun.approve", "2"), done), false);
  assert.equal(await clicks.once(on("planrun.log", "1"), done), true);
  assert.equal(await clicks.once(on("planrun.run", "3"), done), true);
  now = 900;
  assert.equal(await clicks.once(on("planrun.approve", "2"), done), true);
});
