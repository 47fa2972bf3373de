import * as vscode from "vscode";

const RELOAD_TIMEOUT_MS = 3000;

/**
 * Changes a clean document by way of its file, which involves no save and so no save action.
 * False, with nothing written, unless the file holds exactly what the buffer does and is watched.
 */
export async function rewriteOnDisk(document: vscode.TextDocument, text: string): Promise<boolean> {
  if (!vscode.workspace.getWorkspaceFolder(document.uri)) return false;
  const version = document.version;
  const stored = await storedText(document);
  const bom = stored?.startsWith("\ufeff") ? "\ufeff" : "";
  if (document.isDirty || document.version !== version) return false;
  if (stored !== bom + document.getText()) return false;

  // An edit that came before the reload would end in a save conflict.
  const reloaded = nextChange(document);
  await vscode.workspace.fs.writeFile(document.uri, Buffer.from(bom + text));
  await reloaded;
  return true;
}

/** A document stays dirty for a moment after a save has written its file. */
export async function hasUnsavedText(document: vscode.TextDocument): Promise<boolean> {
  if (!document.isDirty) return false;
  return (await storedText(document))?.replace(/^\ufeff/, "") !== document.getText();
}

async function storedText(document: vscode.TextDocument): Promise<string | undefined> {
  return vscode.workspace.fs.readFile(document.uri).then(
    (bytes) => Buffer.from(bytes).toString(),
    () => undefined,
  );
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
