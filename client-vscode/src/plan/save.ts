import * as vscode from "vscode";
import { rewriteOnDisk } from "./disk";
import { isActiveTab } from "./documents";

const SAVE_ACTIONS = [
  "editor.formatOnSave",
  "files.trimTrailingWhitespace",
  "files.trimFinalNewlines",
  "files.insertFinalNewline",
];

/** VS Code can leave out the save actions only when it saves the active tab. */
export function saveWouldReformat(document: vscode.TextDocument): boolean {
  if (isActiveTab(document)) return false;
  const settings = vscode.workspace.getConfiguration(undefined, document);
  const codeActions = settings.get<object | null>("editor.codeActionsOnSave") ?? {};
  return SAVE_ACTIONS.some((key) => settings.get(key)) || Object.keys(codeActions).length > 0;
}

/** Saves a document as it is, whatever the user's save actions would make of it. */
export async function saveVerbatim(document: vscode.TextDocument): Promise<boolean> {
  if (isActiveTab(document)) {
    const version = document.version;
    await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
    // A newer version is typing that came after the save. Otherwise a dirty document means that
    // the focus had moved, and the command missed it.
    if (!document.isDirty || document.version !== version) return true;
  }
  return saveInBackground(document);
}

/** A plain save, after which whatever the save actions did is taken back. */
async function saveInBackground(document: vscode.TextDocument): Promise<boolean> {
  const text = document.getText();
  // Once the user has been in the editor a change may be their typing, which must stay.
  let visited = vscode.window.activeTextEditor?.document === document;
  const listener = vscode.window.onDidChangeActiveTextEditor((editor) => {
    visited ||= editor?.document === document;
  });
  try {
    if (!(await document.save())) return !document.isDirty;
    if (!visited && document.getText() !== text) await rewriteOnDisk(document, text);
    return true;
  } finally {
    listener.dispose();
  }
}
