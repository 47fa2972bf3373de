import * as vscode from "vscode";

interface Place {
  following: boolean;
  /** The view's first and last positions, as last seen. */
  top: vscode.Position;
  bottom: vscode.Position;
  /** Whether the view has been sent to the end, and has not said yet that it moved. */
  onItsWay: boolean;
}

/**
 * Keeps the editors of growing documents at their end, until the user scrolls up.
 *
 * That the end is out of sight says nothing, since new text does that. Only the user moves a view up.
 */
export class Following implements vscode.Disposable {
  private readonly places = new WeakMap<vscode.TextEditor, Place>();
  /** A tab gets a new editor each time that it comes to the front. */
  private readonly left = new WeakSet<vscode.TextDocument>();
  private readonly listeners: vscode.Disposable;

  constructor(scheme: string) {
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
        if (textEditor.document.uri.scheme === scheme) this.moved(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme !== scheme) return;
        // An edit above the view can move it up too, but no further than to the edit.
        for (const place of editorsOf(document).map((editor) => this.placeOf(editor))) {
          for (const { range } of contentChanges) {
            if (range.start.isBefore(place.top)) place.top = range.start;
          }
        }
      }),
    );
  }

  start(editor: vscode.TextEditor): void {
    this.placeOf(editor).following = true;
    this.left.delete(editor.document);
    this.keepUp(editor.document);
  }

  keepUp(document: vscode.TextDocument): void {
    for (const editor of editorsOf(document)) {
      const place = this.placeOf(editor);
      Object.assign(place, viewOf(editor));
      if (!place.following || showsEnd(editor)) continue;
      place.onItsWay = true;
      editor.revealRange(document.lineAt(document.lineCount - 1).range);
    }
  }

  private moved(editor: vscode.TextEditor): void {
    const [place, { top, bottom }] = [this.placeOf(editor), viewOf(editor)];
    if (showsEnd(editor)) {
      place.following = true;
      this.left.delete(editor.document);
    } else if (top.isBefore(place.top) && bottom.isBefore(place.bottom)) {
      place.following = false;
      this.left.add(editor.document);
      // The user was quicker than the order to go to the end, which must now be undone.
      if (place.onItsWay) {
        editor.revealRange(new vscode.Range(top, top), vscode.TextEditorRevealType.AtTop);
      }
    }
    Object.assign(place, { top, bottom, onItsWay: false });
  }

  private placeOf(editor: vscode.TextEditor): Place {
    const following = !this.left.has(editor.document);
    const place = this.places.get(editor) ?? { following, ...viewOf(editor), onItsWay: false };
    this.places.set(editor, place);
    return place;
  }

  dispose(): void {
    this.listeners.dispose();
  }
}

function editorsOf(document: vscode.TextDocument): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => editor.document === document);
}

function viewOf({ visibleRanges }: vscode.TextEditor): Pick<Place, "top" | "bottom"> {
  const origin = new vscode.Position(0, 0);
  return { top: visibleRanges[0]?.start ?? origin, bottom: visibleRanges.at(-1)?.end ?? origin };
}

/** The last line is empty, so the end of the one before it will do. */
function showsEnd({ document, visibleRanges }: vscode.TextEditor): boolean {
  const { end } = document.lineAt(Math.max(document.lineCount - 2, 0)).range;
  return visibleRanges.at(-1)?.end.isAfterOrEqual(end) ?? false;
}
