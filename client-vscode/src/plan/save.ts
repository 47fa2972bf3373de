import * as vscode from "vscode";
import { difference } from "./difference";
import { isActiveTab } from "./documents";

const RELOAD_TIMEOUT_MS = 3000;
const BOM = Buffer.from("\ufeff");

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

/**
 * VS Code can leave out the save actions only for the active tab. For any other they run, and what
 * they did is taken back before the file is written.
 */
async function saveInBackground(document: vscode.TextDocument): Promise<boolean> {
  const text = document.getText();
  // Once the user has been in the editor a change may be their typing, which must stay.
  let visited = vscode.window.activeTextEditor?.document === document;
  const needsRestoring = () => !visited && document.getText() !== text;

  const listeners = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      visited ||= editor?.document === document;
    }),
    vscode.workspace.onWillSaveTextDocument((event) => {
      if (event.document === document && needsRestoring()) {
        event.waitUntil(Promise.resolve([editBackTo(document, text)]));
      }
    }),
  );
  try {
    if (!(await document.save())) return !document.isDirty;
    // Whether extensions are heard before or after the built-in save actions is settled by a race
    // when the window starts.
    if (needsRestoring() && !document.isDirty) await restoreOnDisk(document, text);
    return true;
  } finally {
    listeners.dispose();
  }
}

function editBackTo(document: vscode.TextDocument, text: string): vscode.TextEdit {
  const { start, end, replacement } = difference(document.getText(), text);
  const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
  return vscode.TextEdit.replace(range, replacement);
}

/** Waits for the clean buffer to reload, as an edit before that would end in a save conflict. */
async function restoreOnDisk(document: vscode.TextDocument, text: string): Promise<void> {
  const saved = await vscode.workspace.fs.readFile(document.uri);
  const bom = BOM.equals(saved.subarray(0, BOM.length)) ? "\ufeff" : "";
  const reloaded = nextChange(document);
  await vscode.workspace.fs.writeFile(document.uri, Buffer.from(bom + text));
  await reloaded;
}

function nextChange(document: vscode.TextDocument): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      listener.dispose();
      resolve();
    };
    const timer = setTimeout(finish, RELOAD_TIMEOUT_MS);
    const listener = vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.document === document && event.contentChanges.length > 0) finish();
    });
  });
}
