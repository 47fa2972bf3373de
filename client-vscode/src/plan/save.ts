/**
 * VS Code can leave out the user's save actions only by a command that saves whichever editor is
 * active when it arrives. So a plan gets a plain save, and the actions are avoided or taken back.
 */

import * as vscode from "vscode";
import { isDirty, rewriteOnDisk } from "./disk";

const SAVE_ACTIONS = {
  "files.trimTrailingWhitespace": /[ \t]$/m,
  "files.trimFinalNewlines": /\n\r?\n$/,
  "files.insertFinalNewline": /[^\n]$/,
};

export async function saveWouldReformat(document: vscode.TextDocument): Promise<boolean> {
  const [settings, text] = [vscode.workspace.getConfiguration(undefined, document), document.getText()];
  const codeActions = settings.get<object | null>("editor.codeActionsOnSave") ?? {};
  if (Object.keys(codeActions).length > 0) return true;
  if (Object.entries(SAVE_ACTIONS).some(([key, untidy]) => settings.get(key) && untidy.test(text))) {
    return true;
  }
  if (!settings.get("editor.formatOnSave")) return false;
  return vscode.commands
    .executeCommand<unknown[] | undefined>("vscode.executeFormatDocumentProvider", document.uri)
    .then(
      (edits) => Boolean(edits?.length),
      () => true,
    );
}

/** Saves a document if it is dirty, and takes back whatever the save actions made of it. */
export async function saveVerbatim(document: vscode.TextDocument, reformats = false): Promise<boolean> {
  const text = document.getText();
  // A change may be the user's typing, which must stay. Where the user is, only one that was
  // foreseen is put down to the save, and only if the cursor was left alone.
  const isActive = vscode.window.activeTextEditor?.document === document;
  const user = { mayHaveTyped: isActive && !reformats };
  const listeners = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      user.mayHaveTyped ||= editor?.document === document;
    }),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      user.mayHaveTyped ||= textEditor.document === document && kind !== undefined;
    }),
  );
  try {
    // Asked even of a document that seems clean: only the window knows.
    if (!(await document.save())) return !isDirty(document);
    if (!user.mayHaveTyped && document.getText() !== text) await rewriteOnDisk(document, text);
    return true;
  } finally {
    listeners.dispose();
  }
}
