import assert from "node:assert/strict";
import { test } from "node:test";
import { layOut, neighbour } from "../webview/layout";

const vertex = (id: string, ...dependsOn: string[]) => ({ id, dependsOn, width: 60 });

test("arrow keys go with the work, against it, and across a column", () => {
  const layout = layOut([vertex("a"), vertex("b", "a"), vertex("c", "a"), vertex("d", "b", "c")]);
  assert.equal(neighbour(layout, "b", "ArrowRight"), "d");
  assert.equal(neighbour(layout, "c", "ArrowLeft"), "a");
  assert.equal(neighbour(layout, "b", "ArrowDown"), "c");
  assert.equal(neighbour(layOut([vertex("a"), vertex("b")]), "a", "ArrowDown"), "b");
  assert.equal(neighbour(layout, "d", "ArrowRight"), undefined);
});

test("tasks that wait for the same tasks share their lines", () => {
  const first = ["a", "b", "c", "d"];
  const second = ["w", "x", "y", "z"].map((id) => vertex(id, ...first));
  assert.equal(layOut([...first.map((id) => vertex(id)), ...second]).lines.length, 8);
});

test("a plan with mistakes is still drawn", () => {
  const vertices = [
    vertex("__proto__", "constructor"),
    vertex("constructor", "__proto__", "missing"),
    vertex("itself", "itself"),
  ];
  const { centres, lines } = layOut(vertices);
  assert.equal(new Set([...centres.values()].map((point) => JSON.stringify(point))).size, 3);
  assert.doesNotMatch(lines.join(""), /NaN/);
});

test("a hundred tasks side by side are folded into ten rows, and none covers another", () => {
  const many = Array.from({ length: 100 }, (_, index) => vertex(String(index), "first"));
  const last = vertex("last", ...many.map(({ id }) => id));
  const { centres, height } = layOut([vertex("first"), ...many, last]);
  const points = [...centres.values()];
  assert.equal(points.length, 102);
  assert.ok(height < 11 * 30 && points.every(({ y }) => y > 12 && y < height - 12));
  for (const { x, y } of points) {
    const near = points.filter((other) => Math.abs(other.x - x) < 60 && Math.abs(other.y - y) < 24);
    assert.equal(near.length, 1);
  }
});
