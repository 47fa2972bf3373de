/** A reload replaces whole lines, and pushes the cursor out of them, to the start of the next. */

import { ChangeSet } from "@codemirror/state";
import * as vscode from "vscode";
import { windowCaughtUp } from "../pace";
import { editorOf } from "./documents";
import { asChange, edit } from "./edit";
import type { Change } from "./history";

/**
 * Puts the cursor back, and with it what is typed before the window has heard of that.
 * Call it from the reload's own event, while the selections are still the earlier ones.
 */
export async function keepCursor(reloaded: vscode.TextDocumentChangeEvent): Promise<void> {
  const { document, contentChanges } = reloaded;
  const [editor, reload] = [editorOf(document), contentChanges[0]];
  if (!editor || !reload || reload.text.length !== reload.rangeLength) return;
  const { selection, selections } = editor;
  if (!selections.some((each) => reload.range.intersection(each))) return;
  const [cursor, pushedTo] = [document.offsetAt(selection.active), asChange(reload).to];

  let typed = ChangeSet.empty(document.getText().length);
  const listener = vscode.workspace.onDidChangeTextDocument((event) => {
    if (event.document !== document) return;
    typed = typed.compose(ChangeSet.of(event.contentChanges.map(asChange), typed.newLength, "\n"));
  });
  try {
    editor.selections = selections;
    await windowCaughtUp();
    if (selections.length > 1 || !selection.isEmpty || cursor === pushedTo) return;
    // Further typing overtakes the edit, which is then worked out again.
    for (let version = -1; version !== document.version; ) {
      version = document.version;
      const moves = movedBack(typed, pushedTo, cursor);
      if (moves.length === 0 || (await edit(document, moves))) return;
    }
  } finally {
    listener.dispose();
  }
}

/** Both offsets are in the text before it was `typed` in. */
function movedBack(typed: ChangeSet, pushedTo: number, cursor: number): Change[] {
  const moves: Change[] = [];
  typed.iterChanges((start, end, from, to, inserted) => {
    if (start !== pushedTo || end !== pushedTo) return;
    const at = typed.mapPos(cursor, -1);
    moves.push({ from: at, to: at, insert: inserted.toString() }, { from, to, insert: "" });
  });
  return moves;
}
