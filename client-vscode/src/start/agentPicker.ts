import { homedir } from "node:os";
import * as vscode from "vscode";
import { chooseFolder } from "../actions/pickers";
import { typeInTerminal } from "../actions/remedies";
import type { ActionRunner } from "../actions/runner";
import type { SendRequest } from "../messages";
import { plainLabel } from "../text";
import { notify } from "../view/notify";
import { completeStep } from "./walkthrough";

export function registerAgentPicker(runner: ActionRunner, request: SendRequest): vscode.Disposable {
  async function pick(place: unknown): Promise<boolean> {
    const uri = typeof place === "string" ? place : (await somewhere())?.toString();
    if (uri === undefined) return false;
    const items = (await request("planrun/agents", { uri })).map((offer) => ({
      label: plainLabel(offer.title),
      description: offer.standing,
      detail: plainLabel(offer.detail),
      offer,
    }));
    const placeHolder = "Choose the agent for tasks that have no shell command";
    // The walkthrough takes the focus back a moment after one of its steps is opened.
    const options = { placeHolder, ignoreFocusOut: true };
    const offer = (await vscode.window.showQuickPick(items, options))?.offer;
    if (!offer) return false;
    const use = async () => {
      notify("info", (await request("planrun/chooseAgent", { uri, name: offer.name })).message);
      completeStep("agent");
      return true;
    };
    if (offer.install === null) return use();
    typeInTerminal(offer.install);
    notify("info", `Press Enter in the terminal to install ${offer.title}, then choose it.`, [
      { title: "Choose Agent", run: () => runner.attempt("agents", () => pick(uri)) },
    ]);
    return false;
  }

  return vscode.commands.registerCommand("planrun.chooseAgent", (place?: unknown) =>
    runner.attempt("agents", () => pick(place)),
  );
}

/** The choice is the user's own, so it can be made before any folder is open. */
async function somewhere(): Promise<vscode.Uri | undefined> {
  return vscode.workspace.workspaceFolders?.length ? chooseFolder() : vscode.Uri.file(homedir());
}
