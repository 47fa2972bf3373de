import * as vscode from "vscode";
import { editorOf } from "./documents";
import type { Change } from "./history";

export function asChange({ rangeOffset, rangeLength, text }: vscode.TextDocumentContentChangeEvent): Change {
  return { from: rangeOffset, to: rangeOffset + rangeLength, insert: text };
}

/** False if the document has changed meanwhile, or cannot be edited. */
export async function edit(document: vscode.TextDocument, changes: Change[]): Promise<boolean> {
  const edits = changes.map(({ from, to, insert }) => {
    const range = new vscode.Range(document.positionAt(from), document.positionAt(to));
    return new vscode.TextEdit(range, insert);
  });
  const editor = editorOf(document);
  if (!editor) {
    // A hidden tab has no editor, and showing it would take the user's place away.
    const change = new vscode.WorkspaceEdit();
    change.set(document.uri, edits);
    return vscode.workspace.applyEdit(change);
  }
  try {
    return await editor.edit((builder) => {
      for (const { range, newText } of edits) {
        // Replacing an empty range at the cursor selects the new text, for the next key to erase.
        if (range.isEmpty) builder.insert(range.start, newText);
        else builder.replace(range, newText);
      }
    });
  } catch {
    // The editor was closed or hidden while the edit was on its way.
    return false;
  }
}
