import * as vscode from "vscode";

/** The first and last positions in sight, and how wide the line numbers are. */
interface View {
  top: vscode.Position;
  bottom: vscode.Position;
  digits: number;
}

/** An editor's view as it was last seen. */
interface Place extends View {
  following: boolean;
  /** When it last stopped following. */
  leftAt?: number;
  /** Whether the view has been sent to the end, and has not said yet that it moved. */
  onItsWay: boolean;
}

const ORIGIN = new vscode.Position(0, 0);
/** As a group of tabs opens or closes, VS Code wraps the lines again and loses the view's place. */
const REGROUPING_MS = 1000;

/**
 * Keeps the editors of growing documents at their end, until the user scrolls up.
 *
 * That the end is out of sight says nothing, since new text does that. A view that moves up does.
 */
export class Following implements vscode.Disposable {
  private readonly places = new WeakMap<vscode.TextEditor, Place>();
  /** A tab gets a new editor each time that it comes to the front. */
  private readonly left = new WeakSet<vscode.TextDocument>();
  private regroupedAt = -Infinity;
  private readonly listeners: vscode.Disposable;

  constructor(scheme: string) {
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
        if (textEditor.document.uri.scheme === scheme) this.moved(textEditor);
      }),
      vscode.window.tabGroups.onDidChangeTabGroups(({ opened, closed }) => {
        if (opened.length + closed.length > 0) this.regrouped();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme !== scheme) return;
        for (const place of editorsOf(document).map((editor) => this.placeOf(editor))) {
          // Wider line numbers have every line wrapped again, which can move the view anywhere.
          if (place.digits !== digitsOf(document)) place.top = ORIGIN;
          // An edit above the view can move it up too, but no further than to the edit.
          for (const { range } of contentChanges) {
            if (range.start.isBefore(place.top)) place.top = range.start;
          }
        }
      }),
    );
  }

  start(editor: vscode.TextEditor): void {
    this.follow(editor);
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
    const [place, view] = [this.placeOf(editor), viewOf(editor)];
    const isRegrouping = performance.now() - this.regroupedAt < REGROUPING_MS;
    if (showsEnd(editor)) {
      this.follow(editor);
    } else if (!isRegrouping && wasScrolledUp(editor.document, place, view)) {
      if (place.following) place.leftAt = performance.now();
      place.following = false;
      this.left.add(editor.document);
      // The user was quicker than the order to go to the end, which must now be undone.
      if (place.onItsWay) {
        editor.revealRange(new vscode.Range(view.top, view.top), vscode.TextEditorRevealType.AtTop);
      }
    }
    Object.assign(place, view, { onItsWay: false });
  }

  /** The view may have told of its move before the groups told of theirs. */
  private regrouped(): void {
    this.regroupedAt = performance.now();
    for (const editor of vscode.window.visibleTextEditors) {
      const leftAt = this.places.get(editor)?.leftAt ?? -Infinity;
      if (this.regroupedAt - leftAt < REGROUPING_MS / 4) this.follow(editor);
    }
  }

  private follow(editor: vscode.TextEditor): void {
    this.placeOf(editor).following = true;
    this.left.delete(editor.document);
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

function viewOf({ document, visibleRanges }: vscode.TextEditor): View {
  const [top = ORIGIN, bottom = ORIGIN] = [visibleRanges[0]?.start, visibleRanges.at(-1)?.end];
  return { top, bottom, digits: digitsOf(document) };
}

function digitsOf(document: vscode.TextDocument): number {
  return String(document.lineCount).length;
}

function wasScrolledUp(document: vscode.TextDocument, before: View, now: View): boolean {
  const back = (edge: "top" | "bottom") => ({
    lines: before[edge].line - now[edge].line,
    characters: document.offsetAt(before[edge]) - document.offsetAt(now[edge]),
  });
  const [top, bottom] = [back("top"), back("bottom")];
  if (top.lines > 1) return true;
  // A change of width moves the top back too, by a row at most, and the bottom quite differently.
  const narrowed = bottom.lines > top.lines && bottom.characters >= 4 * top.characters;
  return top.characters > 0 && bottom.characters > 0 && !narrowed;
}

/** The last line is empty, so the end of the one before it will do. */
function showsEnd({ document, visibleRanges }: vscode.TextEditor): boolean {
  const { end } = document.lineAt(Math.max(document.lineCount - 2, 0)).range;
  return visibleRanges.at(-1)?.end.isAfterOrEqual(end) ?? false;
}
