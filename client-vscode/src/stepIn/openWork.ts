import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import type { SendCommand } from "../messages";
import { oneLine } from "../text";
import { notify } from "../view/notify";

interface Place extends vscode.QuickPickItem {
  show: (folder: vscode.Uri, title: string) => unknown;
}

const PLACES: Place[] = [
  {
    label: "$(empty-window) In a New Window",
    show: (folder) =>
      vscode.commands.executeCommand("vscode.openFolder", folder, { forceNewWindow: true }),
  },
  {
    label: "$(terminal) In a Terminal",
    show: (cwd, title) => vscode.window.createTerminal({ name: oneLine(title, 40), cwd }).show(),
  },
];

/** Open gives a task's or the run's work in a folder, and leads there. */
export function registerOpenWork(runner: ActionRunner, send: SendCommand): void {
  runner.override("planrun.open", async (argument) => {
    // Asked first: Open stops the task's worker, and its setup may take minutes.
    const place = await vscode.window.showQuickPick(PLACES, { placeHolder: "Open the work where?" });
    if (!place) return;
    const options = { location: vscode.ProgressLocation.Notification, title: "Opening the work…" };
    const result = await vscode.window.withProgress(options, () => send("planrun.open", argument));
    if (!result?.folder) return;
    const { uri, title, notes } = result.folder;
    const folder = vscode.Uri.parse(uri);
    const copy = { title: "Copy the Path", run: () => vscode.env.clipboard.writeText(folder.fsPath) };
    notify(notes.length > 1 ? "warning" : "info", notes.join("\n"), [copy]);
    await place.show(folder, title);
  });
}
