import * as vscode from "vscode";
import { verbOf } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import type { PlanSubscriptions } from "../subscriptions";
import { reveal } from "../plan/documents";
import type { PlanStore } from "../store";
import { oneLine, plainLabel } from "../text";
import { SHOW_ACTIONS } from "../view/actionMenu";
import type { VisibleNeeds } from "../view/visibleNeeds";
import { boardRows, needRows, planRows, type Row } from "./rows";
import { BUTTON_VERBS, OPEN_ROW, RowTree } from "./tree";

// VS Code puts a tree's redraw off for as long as changes keep coming within 200 ms of each other.
const BETWEEN_DRAWS_MS = 500;
const CLOCK_MS = 5000;

export function registerSidebar(
  store: PlanStore,
  runner: ActionRunner,
  subscriptions: PlanSubscriptions,
  visibleNeeds: VisibleNeeds,
): vscode.Disposable {
  const follow = ({ file }: Row) => file && subscriptions.add(file, "sidebar");
  const [needs, plans, board] = [new RowTree(), new RowTree(follow), new RowTree()];
  const needsView = vscode.window.createTreeView("planrun.needs", { treeDataProvider: needs });
  const plansView = vscode.window.createTreeView("planrun.plans", { treeDataProvider: plans });
  visibleNeeds.add(() => needsView.visible);

  let pending: NodeJS.Timeout | undefined;
  let drawnAt = 0;
  function draw(): void {
    pending = undefined;
    drawnAt = performance.now();
    const known = store.state;
    const waiting = needRows(known.overview.needs, known.plans, known.board);
    needs.show(waiting);
    if (plansView.visible && plans.isBeingFetched) drawSoon();
    else if (plansView.visible) {
      plans.show(planRows(known.overview.plans, known.plans, Date.now() / 1000));
    }
    board.show(boardRows(known.board));
    needsView.badge = { value: waiting.length, tooltip: `${waiting.length} waiting for you` };
  }
  const drawSoon = () =>
    (pending ??= setTimeout(draw, Math.max(20, drawnAt + BETWEEN_DRAWS_MS - performance.now())));
  const clock = setInterval(() => plansView.visible && drawSoon(), CLOCK_MS);

  return vscode.Disposable.from(
    ...[needs, plans, board, needsView, plansView],
    vscode.window.registerTreeDataProvider("planrun.board", board),
    new vscode.Disposable(() => {
      clearInterval(clock);
      clearTimeout(pending);
    }),
    store.onDidChange(drawSoon),
    plansView.onDidChangeVisibility(drawSoon),
    plansView.onDidExpandElement(({ element }) => follow(element)),
    plansView.onDidCollapseElement(({ element: { file } }) => {
      if (file) subscriptions.remove(file, "sidebar");
    }),
    ...registerButtons(runner),
  );
}

function registerButtons(runner: ActionRunner): vscode.Disposable[] {
  const onRow = (name: string, handle: (row: Row) => unknown) =>
    // VS Code passes no row if the list was redrawn between the click and the call.
    vscode.commands.registerCommand(`planrun.row.${name}`, (row?: Row) => row && handle(row));

  async function showAll({ file, label, actions }: Row): Promise<unknown> {
    if (file) return vscode.commands.executeCommand(SHOW_ACTIONS, file);
    const items = actions.map((action) => ({ label: plainLabel(action.title), action }));
    const chosen = await vscode.window.showQuickPick(items, { placeHolder: oneLine(label) });
    return chosen && runner.run(chosen.action);
  }

  return [
    ...BUTTON_VERBS.map((verb) =>
      onRow(verb, ({ actions }) => {
        const action = actions.find((each) => verbOf(each) === verb);
        return action && runner.run(action);
      }),
    ),
    onRow("panel", ({ file }) => vscode.commands.executeCommand("planrun.showPanel", file)),
    onRow("more", showAll),
    vscode.commands.registerCommand(OPEN_ROW, (place: { uri: string; line?: number }) =>
      reveal(place.uri, place.line),
    ),
  ];
}
