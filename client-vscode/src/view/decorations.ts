import * as vscode from "vscode";
import { THEME_COLOURS } from "../appearance";
import type { PlanTask } from "../protocol";
import type { PlanStore } from "../store";
import { escapeMarkdown, oneLine } from "../text";
import { MARK_SHAPES, type Mark, markOf, svgOf } from "./marks";

const TYPING_PAUSE_MS = 250;

/** Colours each checkbox, and puts its state's shape beside it in the gutter. */
export function decorateBoxes(store: PlanStore): vscode.Disposable {
  const types = new Map(
    (Object.keys(MARK_SHAPES) as Mark[]).map((mark) => [mark, createType(mark)]),
  );

  function draw(editor: vscode.TextEditor): void {
    const plan = store.planOf(editor.document);
    // VS Code moves the old decorations with the text, which is better than lines that are stale.
    if (plan && plan.version !== editor.document.version) return;
    const boxes = (plan?.tasks ?? []).flatMap((task) => {
      const hoverMessage = hoverOf(task);
      return task.boxes.map((box) => ({
        mark: markOf(task, box),
        range: new vscode.Range(box.line - 1, box.start, box.line - 1, box.end),
        // A task's first line has the server's own hover.
        hoverMessage: box.line === task.line ? undefined : hoverMessage,
      }));
    });
    for (const [mark, type] of types) {
      const marked = boxes.filter((box) => box.mark === mark);
      editor.setDecorations(type, marked);
    }
  }

  // Decorations carry no version: those set during typing would land on text that has since moved.
  let typing: NodeJS.Timeout | undefined;
  function onEdit({ document }: vscode.TextDocumentChangeEvent): void {
    if (!store.planOf(document)) return;
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = undefined;
      drawAll();
    }, TYPING_PAUSE_MS);
  }

  function drawAll(): void {
    if (!typing) vscode.window.visibleTextEditors.forEach(draw);
  }

  return vscode.Disposable.from(
    ...types.values(),
    { dispose: () => clearTimeout(typing) },
    vscode.workspace.onDidChangeTextDocument(onEdit),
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

function hoverOf({ title, label, detail }: PlanTask): vscode.MarkdownString {
  const heading = [title, label].filter(Boolean).join(" · ");
  return new vscode.MarkdownString(
    `${escapeMarkdown(oneLine(heading))}\n\n${escapeMarkdown(detail)}`,
  );
}
