import * as vscode from "vscode";
import { keepCursor } from "./cursor";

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
  if (isDirty(document) || document.version !== version) return false;
  if (stored !== bom + document.getText()) return false;

  // An edit that came before the reload would end in a save conflict.
  const reloaded = reloadsAs(document, text);
  await vscode.workspace.fs.writeFile(document.uri, Buffer.from(bom + text));
  if (await reloaded) return true;
  // Typing came first, and stops the reload. Saving it needs the file as the editor knows it.
  if ((await storedText(document)) === bom + text) {
    await vscode.workspace.fs.writeFile(document.uri, Buffer.from(stored));
  }
  return false;
}

/** After any save `isDirty` is false, even if the user typed while it was made. The tab knows. */
export function isDirty(document: vscode.TextDocument): boolean {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const isIts = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString();
  return document.isDirty || tabs.some((tab) => tab.isDirty && isIts(tab));
}

/** A document stays dirty for a moment after a save has written its file. */
export async function hasUnsavedText(document: vscode.TextDocument): Promise<boolean> {
  if (!isDirty(document)) return false;
  return (await storedText(document))?.replace(/^\ufeff/, "") !== document.getText();
}

async function storedText(document: vscode.TextDocument): Promise<string | undefined> {
  return vscode.workspace.fs.readFile(document.uri).then(
    (bytes) => Buffer.from(bytes).toString(),
    () => undefined,
  );
}

/** Whether the document's next change gives it that text. */
function reloadsAs(document: vscode.TextDocument, text: string): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (event?: vscode.TextDocumentChangeEvent) => {
      clearTimeout(timer);
      listener.dispose();
      const hasIt = document.getText() === text;
      resolve(hasIt && event ? keepCursor(event).then(() => true) : hasIt);
    };
    const timer = setTimeout(finish, RELOAD_TIMEOUT_MS);
    const listener = vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.document === document && event.contentChanges.length > 0) finish(event);
    });
  });
}
