/** Where the graph's tasks and lines go. Work flows from left to right. */

import { graphlib, layout } from "@dagrejs/dagre";

export interface Vertex {
  id: string;
  dependsOn: string[];
  width: number;
}

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  centres: Map<string, Point>;
  /** SVG paths. */
  lines: string[];
}

export const NODE_HEIGHT = 24;
const GAP = 6;
const MOST_ROWS = 10;

/** What the library places: one task, or many with the same lines, folded into columns. */
interface Block {
  members: Vertex[];
  rows: number;
  cell: number;
  width: number;
  height: number;
}

function blocksOf(vertices: Vertex[]): Block[] {
  const dependants = new Map(vertices.map(({ id }) => [id, [] as string[]]));
  for (const { id, dependsOn } of vertices) {
    for (const need of dependsOn) dependants.get(need)?.push(id);
  }
  const twins = new Map<string, Vertex[]>();
  const sets = vertices.map((vertex) => {
    const key = JSON.stringify([[...vertex.dependsOn].sort(), dependants.get(vertex.id)]);
    const set = twins.get(key) ?? [];
    twins.set(key, set);
    set.push(vertex);
    return set;
  });
  return vertices.flatMap((vertex, index) => {
    const set = sets[index] ?? [];
    const members = set.length > MOST_ROWS ? set : [vertex];
    if (members[0] !== vertex) return [];
    const columns = Math.ceil(members.length / MOST_ROWS);
    const rows = Math.ceil(members.length / columns);
    const cell = Math.max(...members.map(({ width }) => width)) + GAP;
    const margin = columns > 1 ? GAP : -GAP;
    const [width, height] = [columns * cell + margin, rows * (NODE_HEIGHT + GAP) + margin];
    return [{ members, rows, cell, width, height }];
  });
}

export function layOut(vertices: Vertex[]): Layout {
  const graph = new graphlib.Graph<object, Partial<Point> & { width: number; height: number }>();
  graph.setGraph({ rankdir: "LR", nodesep: GAP, edgesep: 6, ranksep: 22, marginx: 4, marginy: 4 });
  graph.setDefaultEdgeLabel(() => ({}));
  const blocks = blocksOf(vertices);
  // Ids are the user's, and the library keeps its nodes in plain objects.
  const names = new Map(
    blocks.flatMap(({ members }, index) => members.map(({ id }) => [id, `task${index}`] as const)),
  );
  const alike = new Map<string, { needs: string[]; members: string[] }>();
  blocks.forEach(({ members: [first], width, height }, index) => {
    graph.setNode(`task${index}`, { width, height });
    const needs = [...new Set(first?.dependsOn.flatMap((id) => names.get(id) ?? []))].sort();
    const members = [...(alike.get(needs.join())?.members ?? []), `task${index}`];
    alike.set(needs.join(), { needs, members });
  });
  for (const [key, { needs, members }] of alike) {
    // Ten tasks that each wait for the same ten would be a hundred lines. They meet in one point.
    const junction = needs.length > 1 && members.length > 1 ? `junction ${key}` : undefined;
    if (junction) {
      graph.setNode(junction, { width: 0, height: 0 });
      for (const need of needs) graph.setEdge(need, junction);
    }
    for (const need of junction ? [junction] : needs) {
      for (const member of members) graph.setEdge(need, member);
    }
  }
  layout(graph as Parameters<typeof layout>[0]);

  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  // The library may stack a column from the bottom up, and a plan reads from the top down.
  const placed = blocks.map((_, index) => graph.node(`task${index}`) as Point);
  const descent = placed.reduce((sum, { x, y }, index) => {
    const before = placed[index - 1];
    return before?.x === x ? sum + Math.sign(y - before.y) : sum;
  }, 0);
  const upright = ({ x, y }: Point): Point => ({ x, y: descent < 0 ? height - y : y });
  const side = (name: string, towards: -1 | 0 | 1): Point => {
    const { x = 0, y = 0 } = graph.node(name);
    return upright({ x: x + (towards * graph.node(name).width) / 2, y });
  };
  const lines = graph.edges().map((edge) => {
    const { points } = graph.edge(edge) as { points: Point[] };
    // The three points of a short line would only put a kink in it.
    const bends = points.length > 3 ? points.slice(2, -2).map(upright) : [];
    return curve([side(edge.v, 1), ...bends, side(edge.w, -1)]);
  });
  const centres = new Map<string, Point>();
  blocks.forEach(({ members, rows, cell, ...size }, index) => {
    const { x, y } = side(`task${index}`, 0);
    const columns = Math.ceil(members.length / rows);
    members.forEach(({ id }, place) => {
      const across = Math.floor(place / rows) - (columns - 1) / 2;
      const down = (place % rows) - (rows - 1) / 2;
      centres.set(id, { x: x + across * cell, y: y + down * (NODE_HEIGHT + GAP) });
    });
    if (columns === 1) return;
    const corner = `M${x - size.width / 2} ${y - size.height / 2}`;
    lines.push(`${corner}h${size.width}v${size.height}h${-size.width}z`);
  });
  return { width, height, centres, lines };
}

function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    if (!from) return `M${x} ${y}`;
    const middle = (from.x + x) / 2;
    return `C${middle} ${from.y} ${middle} ${y} ${x} ${y}`;
  });
  return steps.join("");
}

/** The nearest task in the direction of an arrow key. */
export function neighbour({ centres }: Layout, id: string, key: string): string | undefined {
  const from = centres.get(id);
  if (!from) return undefined;
  const distance = ({ x, y }: Point): number => {
    const [dx, dy] = [x - from.x, y - from.y];
    const ahead = { ArrowRight: dx, ArrowLeft: -dx, ArrowDown: dy, ArrowUp: -dy }[key] ?? 0;
    const aside = key === "ArrowRight" || key === "ArrowLeft" ? Math.abs(dy) / 100 : Math.abs(dx);
    const sameColumn = key === "ArrowDown" || key === "ArrowUp";
    return ahead < 1 || (sameColumn && aside >= 1) ? Infinity : ahead + aside;
  };
  const [nearest] = [...centres]
    .filter(([, point]) => distance(point) < Infinity)
    .sort(([, a], [, b]) => distance(a) - distance(b));
  return nearest?.[0];
}
