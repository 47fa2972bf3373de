import * as vscode from "vscode";
import { Queue } from "../queue";
import { hasUnsavedText, rewriteOnDisk } from "./disk";
import { documentAt } from "./documents";
import { saveVerbatim, saveWouldReformat } from "./save";
import { splice } from "./splice";

/** Every edit and save that the extension makes to a plan. */
export class PlanWriter {
  // An edit that overtook the last one's save would take the dirty buffer for the user's typing,
  // and leave the plan unsaved.
  private readonly queue = new Queue();

  /** False if the document is no longer at `version`; the server then works the edit out again. */
  apply(uri: string, version: number, edits: vscode.TextEdit[]): Promise<boolean> {
    return this.queue.add(async () => {
      const document = documentAt(uri);
      if (document?.version !== version) return false;
      if (!document.isDirty && saveWouldReformat(document)) {
        if (await rewriteOnDisk(document, textAfter(document, edits))) return true;
      }
      const wasClean = !(await hasUnsavedText(document));
      // No await may come between this check and the edit, which carries the version it sees.
      if (document.version !== version) return false;
      const applied = await edit(document, edits);
      if (applied && wasClean && document.version === version + 1) await saveVerbatim(document);
      return applied;
    });
  }

  /** False if the plan has changes that could not be saved. */
  save(uri: string): Promise<boolean> {
    return this.queue.add(async () => {
      const document = documentAt(uri);
      return !document?.isDirty || saveVerbatim(document);
    });
  }
}

function textAfter(document: vscode.TextDocument, edits: vscode.TextEdit[]): string {
  const splices = edits.map(({ range, newText }) => ({
    start: document.offsetAt(range.start),
    end: document.offsetAt(range.end),
    text: newText,
  }));
  const eol = document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n";
  return splice(document.getText(), splices, eol);
}

async function edit(document: vscode.TextDocument, edits: vscode.TextEdit[]): Promise<boolean> {
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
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
