import * as vscode from "vscode";
import { buttonOf } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import { oneLine, plainLabel } from "../text";
import { SHOW_ACTIONS } from "../view/actionMenu";
import type { Row } from "./rows";
import { BUTTON_VERBS, buttonsOf, type RowTree } from "./tree";

/** The buttons on the sidebar's rows. */
export function registerButtons(runner: ActionRunner, trees: RowTree[]): vscode.Disposable {
  const actionOf = ({ actions }: Row, button: string) =>
    actions.find((each) => buttonOf(each, actions) === button);

  /** VS Code names no row while its list is being drawn. If it can be several, the user says. */
  async function rowMeant(button: string): Promise<Row | undefined> {
    const rows = trees.flatMap((tree) => tree.inFlux).filter((row) => buttonsOf(row).includes(button));
    const effectOf = (row: Row) => JSON.stringify(actionOf(row, button) ?? row.file ?? row.id);
    const different = [...new Map(rows.map((row) => [effectOf(row), row])).values()];
    if (different.length < 2) return different[0];
    const items = different.map((row) => ({
      label: plainLabel(row.label),
      description: plainLabel(row.description ?? ""),
      row,
    }));
    const placeHolder = "The list changed as you clicked. Which did you mean?";
    return (await vscode.window.showQuickPick(items, { placeHolder }))?.row;
  }

  function register(button: string, handle: (row: Row) => unknown): vscode.Disposable {
    return vscode.commands.registerCommand(`planrun.row.${button}`, async (given?: Row) => {
      const row = given ?? (await rowMeant(button));
      return row && handle(row);
    });
  }

  async function showAll({ file, label, actions }: Row): Promise<unknown> {
    if (file) return vscode.commands.executeCommand(SHOW_ACTIONS, file);
    const items = actions.map((action) => ({ label: plainLabel(action.title), action }));
    const chosen = await vscode.window.showQuickPick(items, { placeHolder: oneLine(label) });
    return chosen && runner.run(chosen.action);
  }

  return vscode.Disposable.from(
    ...BUTTON_VERBS.map((verb) =>
      register(verb, (row) => {
        const action = actionOf(row, verb);
        return action && runner.run(action);
      }),
    ),
    register("panel", ({ file }) => vscode.commands.executeCommand("planrun.showPanel", file)),
    register("more", showAll),
  );
}
