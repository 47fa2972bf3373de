import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { reveal } from "../plan/documents";
import type { RefusalData, RemedyButton } from "../protocol";
import { RESTART, ServerDown } from "../server/failures";
import type { Button } from "../view/notify";

export const TRUST: Button = {
  title: "Manage Workspace Trust",
  run: () => vscode.commands.executeCommand("workbench.trust.manage"),
};

/** The server names a kind of remedy, never a command, so it cannot make the editor run one. */
const REMEDIES: Record<RemedyButton["kind"], (remedy: RemedyButton) => unknown> = {
  open: ({ uri, line }) => reveal(uri, line),
  "choose-agent": ({ uri }) => vscode.commands.executeCommand("planrun.chooseAgent", uri),
  terminal: ({ uri }) => vscode.window.createTerminal({ cwd: vscode.Uri.parse(uri) }).show(),
  "init-repository": ({ uri }) => {
    const plan = vscode.Uri.parse(uri);
    const cwd = vscode.workspace.getWorkspaceFolder(plan)?.uri ?? vscode.Uri.joinPath(plan, "..");
    typeInTerminal('git init && git add -A && git commit -m "Start"', cwd);
  },
};

export function remediesFor(error: unknown): Button[] {
  if (error instanceof ServerDown) return [RESTART];
  if (!(error instanceof ResponseError)) return [];
  const remedy = (error.data as Partial<RefusalData> | undefined)?.remedy;
  if (!remedy || !Object.hasOwn(REMEDIES, remedy.kind)) return [];
  return [{ title: remedy.title, run: () => REMEDIES[remedy.kind](remedy) }];
}

/** Types a command without running it: the user reads it and presses Enter. */
export function typeInTerminal(command: string, cwd?: vscode.Uri): void {
  const terminal = vscode.window.createTerminal({ name: "planrun", cwd });
  terminal.show();
  terminal.sendText(command, false);
}
