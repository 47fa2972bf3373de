import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { showNotice } from "../view/notice";
import type { Button } from "../view/notify";

const MOST_CRASHES = 5;
const CRASH_WINDOW_MS = 3 * 60_000;

export const RESTART: Button = {
  title: "Restart Server",
  run: () => vscode.commands.executeCommand("planrun.restartServer"),
};

export const SHOW_OUTPUT: Button = {
  title: "Show Output",
  run: () => vscode.commands.executeCommand("planrun.showOutput"),
};

export const OPEN_SETTING: Button = {
  title: "Open Setting",
  // In a remote window, a setting that belongs to the machine is missing from the User tab.
  run: () =>
    vscode.commands.executeCommand(
      vscode.env.remoteName
        ? "workbench.action.openRemoteSettings"
        : "workbench.action.openSettings",
      { query: "planrun.path" },
    ),
};

let noServer: vscode.Disposable | undefined;

/** Says why there is no server, until the next try to start one. */
export function reportNoServer(message: string, buttons: Button[]): void {
  withdrawNoServer();
  noServer = showNotice(message, buttons);
}

export function withdrawNoServer(): void {
  noServer?.dispose();
}

export class ServerDown extends Error {
  constructor() {
    super("The planrun server is not running. Restart it, then try again.");
  }
}

/** Brings the server back in silence, as a run does not depend on it, unless it keeps crashing. */
export function restartAfterCrashes(): lsp.ErrorHandler {
  let crashes: number[] = [];
  return {
    error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
    closed() {
      crashes = [...crashes.filter((at) => at > Date.now() - CRASH_WINDOW_MS), Date.now()];
      if (crashes.length < MOST_CRASHES) return { action: lsp.CloseAction.Restart, handled: true };
      reportNoServer("The planrun server keeps stopping. Runs go on without it.", [
        RESTART,
        SHOW_OUTPUT,
      ]);
      return { action: lsp.CloseAction.DoNotRestart, handled: true };
    },
  };
}
