import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";

interface Repository {
  rootUri: vscode.Uri;
}

/** The part of the Git extension's API that is used here. */
interface GitExtension {
  getAPI(version: 1): { repositories: Repository[]; onDidOpenRepository: vscode.Event<Repository> };
}

/**
 * The Git extension takes each lane for a worktree of the user's. It would list them all, offer to
 * discard a worker's changes, and run git in each of them all through a run.
 */
export async function keepLanesOutOfSourceControl(): Promise<vscode.Disposable | undefined> {
  const git = (await vscode.extensions.getExtension<GitExtension>("vscode.git")?.activate())?.getAPI(1);

  function closeIfLane({ rootUri }: Repository): void {
    const isLane = existsSync(join(rootUri.fsPath, "..", "lane.json"));
    if (isLane && !vscode.workspace.getWorkspaceFolder(rootUri)) {
      void vscode.commands.executeCommand("git.close", rootUri);
    }
  }

  git?.repositories.forEach(closeIfLane);
  return git?.onDidOpenRepository(closeIfLane);
}
