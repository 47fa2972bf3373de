import * as vscode from "vscode";
import { THEME_COLOURS } from "../appearance";
import { lastMove, positionsHold } from "../plan/positions";
import type { PlanStore } from "../store";
import { MARK_SHAPES, type Mark, markOf, svgOf } from "./marks";

const TYPING_PAUSE_MS = 250;

/** Colours each checkbox, and puts its state's shape beside it in the gutter. */
export function decorateBoxes(store: PlanStore): vscode.Disposable {
  const types = new Map(
    (Object.keys(MARK_SHAPES) as Mark[]).map((mark) => [mark, createType(mark)]),
  );
  /** What each editor was last sent for each mark. Most are the same from one state to the next. */
  const sent = new WeakMap<vscode.TextEditor, Map<Mark, string>>();
  let later: NodeJS.Timeout | undefined;

  function draw(editor: vscode.TextEditor): void {
    const [plan, move] = [store.planOf(editor.document), lastMove(editor.document)];
    // VS Code moves the old decorations with the text, which is better than lines that are stale.
    if (plan ? !positionsHold(plan, editor.document) : !sent.has(editor)) return;
    // Decorations carry no version: those set during typing would land on text that has moved.
    if (performance.now() - move.atMs < TYPING_PAUSE_MS) {
      clearTimeout(later);
      later = setTimeout(drawAll, TYPING_PAUSE_MS);
      return;
    }
    const boxes = (plan?.tasks ?? []).flatMap((task) =>
      task.boxes.map((box) => ({
        mark: markOf(task, box),
        range: new vscode.Range(box.line - 1, box.start, box.line - 1, box.end),
      })),
    );
    const known = sent.get(editor) ?? new Map<Mark, string>();
    sent.set(editor, known);
    for (const [mark, type] of types) {
      const ranges = boxes.filter((box) => box.mark === mark).map(({ range }) => range);
      const picture = JSON.stringify([move.version, ranges]);
      if (known.get(mark) !== picture) editor.setDecorations(type, ranges);
      known.set(mark, picture);
    }
  }

  function drawAll(): void {
    vscode.window.visibleTextEditors.forEach(draw);
  }

  return vscode.Disposable.from(
    ...types.values(),
    { dispose: () => clearTimeout(later) },
    store.onDidChange(drawAll),
    vscode.window.onDidChangeVisibleTextEditors(drawAll),
  );
}

function createType(mark: Mark): vscode.TextEditorDecorationType {
  const icon = (theme: "light" | "dark") => {
    const svg = Buffer.from(svgOf(mark, theme)).toString("base64");
    const gutterIconPath = vscode.Uri.parse(`data:image/svg+xml;base64,${svg}`);
    return { gutterIconPath, gutterIconSize: "14px" };
  };
  const { colour } = MARK_SHAPES[mark];
  return vscode.window.createTextEditorDecorationType({
    light: icon("light"),
    dark: icon("dark"),
    color: new vscode.ThemeColor(THEME_COLOURS[colour]),
    fontWeight: colour === "grey" ? undefined : "bold",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}
