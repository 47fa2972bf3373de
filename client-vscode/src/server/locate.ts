import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { messageOf } from "../text";
import { findServer } from "./discovery";
import { installServer } from "./install";
import { installedServer, removeUnused, type EnvironmentStore, versionKey } from "./installations";
import { OPEN_SETTING, reportNoServer, RESTART, SHOW_OUTPUT } from "./failures";

/** The setting's server, else PATH's, else the one that the extension carries. */
export async function locateServer(
  context: vscode.ExtensionContext,
  trustedFolder: string | undefined,
  log: vscode.LogOutputChannel,
): Promise<string | undefined> {
  const setting = vscode.workspace.getConfiguration("planrun").get<string | null>("path") ?? "";
  const searchPath = process.env.PATH ?? "";
  const found = findServer({ setting, searchPath, home: homedir(), trustedFolder });
  if (found && "problem" in found) {
    log.error(found.problem);
    reportNoServer(found.problem, [OPEN_SETTING]);
    return undefined;
  }
  if (found) {
    log.info(`Using ${found.command}: ${found.reason}.`);
    return found.command;
  }
  try {
    const bundle = join(context.extensionPath, "server");
    const folder = join(context.globalStorageUri.fsPath, "servers");
    const store = { folder, key: versionKey(bundle) };
    const command = installedServer(store) ?? (await install(store, bundle, searchPath, log));
    log.info(`Using ${command}: planrun.path is not set, and PATH has no planrun.`);
    removeUnused(store).catch((error: unknown) => log.warn(messageOf(error)));
    return command;
  } catch (error) {
    log.error(messageOf(error));
    reportNoServer(`planrun's server was not installed. ${messageOf(error)}`, [
      { ...RESTART, title: "Try Again" },
      SHOW_OUTPUT,
      OPEN_SETTING,
    ]);
    return undefined;
  }
}

function install(
  store: EnvironmentStore,
  bundle: string,
  searchPath: string,
  log: vscode.LogOutputChannel,
): Thenable<string> {
  const location = vscode.ProgressLocation.Notification;
  return vscode.window.withProgress(
    { location, title: "Installing planrun's server", cancellable: true },
    (progress, token) => {
      const abort = new AbortController();
      token.onCancellationRequested(() => abort.abort());
      return installServer(store, {
        bundle,
        searchPath,
        signal: abort.signal,
        onStep: (message) => progress.report({ message }),
        onOutput: (line) => log.info(line),
      });
    },
  );
}
