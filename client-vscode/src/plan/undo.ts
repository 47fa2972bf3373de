import * as vscode from "vscode";
import { asChange } from "./edit";
import { type Direction, History } from "./history";

const DIRECTIONS = {
  [vscode.TextDocumentChangeReason.Undo]: "undo",
  [vscode.TextDocumentChangeReason.Redo]: "redo",
} as const;

export interface UndoHooks {
  /** Has the editor make what its history is owed. */
  catchUp: (document: vscode.TextDocument, history: History) => Promise<void>;
  /** An Undo or Redo has changed the document, and `before` was its text. */
  onTravel: (document: vscode.TextDocument, before: string) => void;
}

/** Keeps each Markdown file's history. Undo and Redo go by it once a run has marked the file. */
export class Histories implements vscode.Disposable {
  /** By URI. Like VS Code's own, a history outlives its tab while the text stays the same. */
  private readonly all = new Map<string, History>();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly hooks: UndoHooks) {
    const { workspace, commands } = vscode;
    workspace.textDocuments.forEach((document) => this.of(document));
    this.listeners = vscode.Disposable.from(
      workspace.onDidOpenTextDocument((document) => this.of(document)),
      workspace.onDidChangeTextDocument((event) => this.changed(event)),
      workspace.onDidSaveTextDocument((document) => this.of(document)?.endStep()),
      commands.registerCommand("planrun.undo", () => this.travel("undo")),
      commands.registerCommand("planrun.redo", () => this.travel("redo")),
    );
  }

  /** A new one if the text is not what the history last saw. */
  of(document: vscode.TextDocument): History | undefined {
    const { uri, languageId } = document;
    if (uri.scheme !== "file" || languageId !== "markdown") return undefined;
    if (this.all.get(uri.toString())?.editorText !== document.getText()) {
      this.all.set(uri.toString(), new History(document.getText()));
      this.bindKeys();
    }
    return this.all.get(uri.toString());
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private changed({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const history = this.all.get(document.uri.toString());
    if (!history || contentChanges.length === 0) return;
    const [before, hadMarks] = [history.editorText, history.hasMarks];
    const author = history.changed(contentChanges.map(asChange), reason && DIRECTIONS[reason]);
    // One letter is the user's own tick or untick, which is theirs to undo and redo.
    const sizes = contentChanges.map(({ rangeLength, text }) => Math.max(rangeLength, text.length));
    if (author === "history" && sizes.join() !== "1") this.hooks.onTravel(document, before);
    // A change of the line ends comes as an edit that does not give the new text.
    if (this.of(document) !== history) return;
    if (history.hasMarks !== hadMarks) this.bindKeys();
    if (reason && history.hasMarks) void this.hooks.catchUp(document, history);
  }

  private async travel(direction: Direction): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    const history = document && this.of(document);
    if (!history?.hasMarks) return vscode.commands.executeCommand(direction);
    history.travel(direction);
    if (document) await this.hooks.catchUp(document, history);
  }

  /** The keybindings in package.json hold only in these files. */
  private bindKeys(): void {
    const marked = [...this.all].filter(([, history]) => history.hasMarks);
    const paths = marked.map(([uri]) => vscode.Uri.parse(uri).path);
    void vscode.commands.executeCommand("setContext", "planrun.markedPlans", paths);
  }
}
