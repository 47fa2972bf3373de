import * as vscode from "vscode";
import { Queue } from "../queue";
import { hasUnsavedText, isDirty, rewriteOnDisk } from "./disk";
import { documentAt, editorOf } from "./documents";
import { edit } from "./edit";
import type { Change, History } from "./history";
import { saveVerbatim, saveWouldReformat } from "./save";
import { Histories, type UndoHooks } from "./undo";

/** Every edit and save that the extension makes to a plan. */
export class PlanWriter implements vscode.Disposable {
  // An edit that overtook the last one's save would take the dirty buffer for the user's typing,
  // and leave the plan unsaved.
  private readonly queue = new Queue();
  private readonly histories: Histories;

  constructor(onTravel: UndoHooks["onTravel"]) {
    this.histories = new Histories({
      onTravel,
      catchUp: (document, history) => this.queue.add(() => catchUp(document, history)),
    });
  }

  /** False if the document is no longer at `version`; the server then works the edit out again. */
  apply(uri: string, version: number, edits: vscode.TextEdit[]): Promise<boolean> {
    return this.queue.add(async () => {
      const document = documentAt(uri);
      if (document?.version !== version) return false;
      const changes = edits.map((each) => asChange(document, each));
      const after = this.histories.of(document)?.expect(changes);
      const wasClean = !(await hasUnsavedText(document));
      if (wasClean && after !== undefined && (await saveWouldReformat(document))) {
        if (document.version === version && (await rewriteOnDisk(document, after))) return true;
      }
      // No await may come between this check and the edit, which carries the version it sees.
      if (document.version !== version) return false;
      const applied = await edit(document, changes);
      if (applied && wasClean && document.version === version + 1) await saveVerbatim(document);
      return applied;
    });
  }

  /** False if the plan has changes that could not be saved. */
  save(uri: string): Promise<boolean> {
    return this.queue.add(async () => {
      const document = documentAt(uri);
      if (!document) return true;
      return saveVerbatim(document, isDirty(document) && (await saveWouldReformat(document)));
    });
  }

  dispose(): void {
    this.histories.dispose();
  }
}

/** Makes an Undo or Redo. Typing that overtakes it is kept, and the edit is worked out again. */
async function catchUp(document: vscode.TextDocument, history: History): Promise<void> {
  for (let owed = history.owed(); owed.length > 0; owed = history.owed()) {
    const version = document.version;
    if (history.editorText !== document.getText()) return;
    if (!(await edit(document, owed)) && document.version === version) return;
  }
  const editor = editorOf(document);
  // Several cursors have moved with the text, and stay.
  if (editor?.selections.length === 1 && history.cursor !== undefined) {
    const at = document.positionAt(history.cursor);
    if (!editor.selection.active.isEqual(at)) editor.selection = new vscode.Selection(at, at);
    editor.revealRange(new vscode.Range(at, at), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
  // VS Code's own Undo knows when it is back at the saved text.
  const version = document.version;
  const isSaved = !(await hasUnsavedText(document)) && !(await saveWouldReformat(document));
  if (isSaved && document.version === version) await saveVerbatim(document);
}

function asChange(document: vscode.TextDocument, { range, newText }: vscode.TextEdit): Change {
  const eol = document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n";
  const [from, to] = [document.offsetAt(range.start), document.offsetAt(range.end)];
  return { from, to, insert: newText.replace(/\r\n?|\n/g, eol) };
}
