import { existsSync } from "node:fs";
import * as vscode from "vscode";
import snippets from "../../media/snippets.json";
import { chooseFolder } from "../actions/pickers";
import { messageOf } from "../text";
import { notify } from "../view/notify";
import { besideWalkthrough, completeStep } from "./walkthrough";

export function registerNewPlan(): vscode.Disposable {
  return vscode.commands.registerCommand("planrun.newPlan", () =>
    createPlan().catch((error: unknown) => {
      notify("error", `The plan could not be created: ${messageOf(error)}`);
    }),
  );
}

async function createPlan(): Promise<void> {
  const folder = await chooseFolder();
  if (!folder) return;
  const fileFor = (title: string) =>
    vscode.Uri.joinPath(folder, "docs", "plans", `${slugOf(title)}.md`);
  const title = await vscode.window.showInputBox({
    prompt: "The plan's title. It is kept in docs/plans.",
    ignoreFocusOut: true,
    validateInput(value) {
      if (slugOf(value) === "") return "Type a title with a letter or a digit in it.";
      const taken = existsSync(fileFor(value).fsPath);
      return taken ? `docs/plans/${slugOf(value)}.md exists already. Choose another title.` : null;
    },
  });
  if (title === undefined) return;

  const creation = new vscode.WorkspaceEdit();
  creation.createFile(fileFor(title));
  if (!(await vscode.workspace.applyEdit(creation))) {
    throw new Error(`${fileFor(title).fsPath} exists already, or cannot be written.`);
  }
  const literal = new vscode.SnippetString().appendText(title.trim()).value;
  const body = snippets.Plan.body.join("\n").replace("${1:Title}", () => literal);
  const editor = await vscode.window.showTextDocument(fileFor(title), await besideWalkthrough());
  await editor.insertSnippet(new vscode.SnippetString(body));
  completeStep("plan");
}

function slugOf(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return Array.from(words.join("-")).slice(0, 60).join("");
}
