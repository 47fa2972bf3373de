import * as vscode from "vscode";
import { breakLinks } from "../text";

export interface Button {
  title: string;
  run: () => unknown;
}

const SHOW = {
  info: "showInformationMessage",
  warning: "showWarningMessage",
  error: "showErrorMessage",
} as const;

/** Does not wait, because a notification may never be answered. */
export function notify(level: keyof typeof SHOW, message: string, buttons: Button[] = []): void {
  void vscode.window[SHOW[level]](breakLinks(message), ...buttons).then((button) => button?.run());
}
