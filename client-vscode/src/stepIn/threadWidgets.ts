import * as vscode from "vscode";
import type { DiffThread, PlanAction, ThreadNote } from "../protocol";

export interface Note extends vscode.Comment {
  withdraw: PlanAction | null;
}

interface Placed {
  document: vscode.TextDocument;
  thread: DiffThread;
  canReply: boolean;
}

/** Changes only the threads that differ, so that one keeps its fold and a half-typed reply. */
export class ThreadWidgets {
  private drawn = new Map<string, { widget: vscode.CommentThread; id: string; content: string }>();
  /** Those that the user has begun. One becomes the widget of the thread that arrives on its line. */
  readonly begun = new Set<vscode.CommentThread>();

  constructor(private readonly controller: vscode.CommentController) {}

  /** Undefined for a thread that the user has just begun. */
  idOf(widget: vscode.CommentThread): string | undefined {
    return [...this.drawn.values()].find((each) => each.widget === widget)?.id;
  }

  show(all: Placed[]): void {
    const old = this.drawn;
    this.drawn = new Map();
    for (const { document, thread, canReply } of all) {
      const key = JSON.stringify([document.uri.toString(), thread.id]);
      const [known, content] = [old.get(key), JSON.stringify([thread, canReply])];
      const widget = known?.widget ?? this.create(document, thread.line);
      if (known?.content !== content) {
        Object.assign(widget, { label: thread.label, canReply, comments: thread.notes.map(noteOf) });
      }
      this.drawn.set(key, { widget, id: thread.id, content });
      old.delete(key);
    }
    for (const { widget } of old.values()) widget.dispose();
  }

  private create(document: vscode.TextDocument, line: number): vscode.CommentThread {
    const range = document.validateRange(new vscode.Range(line - 1, 0, line - 1, 0));
    const isThere = (each: vscode.CommentThread) =>
      each.uri.toString() === document.uri.toString() && each.range.end.line === range.end.line;
    const widget =
      [...this.begun].find(isThere) ?? this.controller.createCommentThread(document.uri, range, []);
    this.begun.delete(widget);
    widget.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return widget;
  }
}

/** VS Code draws a body that is a string as plain text. */
function noteOf({ author, text, label, withdraw }: ThreadNote): Note {
  const [mode, contextValue] = [vscode.CommentMode.Preview, withdraw ? "unsent" : undefined];
  return { author: { name: author }, body: text, label, mode, contextValue, withdraw };
}
