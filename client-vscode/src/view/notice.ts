/**
 * A notification that can be taken back. Of VS Code's kinds only that of a progress can, and it has
 * no buttons of its own, so its actions are links.
 */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { noticeText } from "../text";
import type { Button } from "./notify";

const FOLLOW_LINK = "_planrun.followLink";
const links = new Map<string, Button>();

/** A notice takes a moment to leave the screen, and its links do nothing meanwhile. */
export function registerNotices(): vscode.Disposable {
  return vscode.commands.registerCommand(FOLLOW_LINK, (id: string) => links.get(id)?.run());
}

export function showNotice(message: string, buttons: Button[]): vscode.Disposable {
  const own = buttons.map((button) => {
    const id = randomUUID().slice(0, 8);
    links.set(id, button);
    return { id, title: button.title, command: `${FOLLOW_LINK}?%22${id}%22` };
  });
  const withdrawn = new vscode.EventEmitter<void>();
  const options = {
    location: vscode.ProgressLocation.Notification,
    // Only one with a button is shown whole. A string names it, and an old VS Code says "Cancel".
    cancellable: "Dismiss" as unknown as boolean,
  };
  void vscode.window.withProgress(options, (progress) => {
    // With no increment its bar would move, as if something were at work.
    progress.report({ message: noticeText(message, own), increment: 0 });
    return new Promise<void>((resolve) => withdrawn.event(resolve));
  });
  return new vscode.Disposable(() => {
    own.forEach(({ id }) => links.delete(id));
    withdrawn.fire();
  });
}
