import * as vscode from "vscode";

/** The open document at a URI, however the server chose to percent-encode it. */
export function documentAt(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === wanted);
}

/** An editor on screen that shows the document: the active one, if that does. */
export function editorOf(document: vscode.TextDocument | undefined): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((each) => document && each?.document === document);
}

/** Shows a file with the cursor on a line, in the tab that it already has if there is one. */
export function reveal(uri: string, line?: number): Thenable<unknown> {
  const editor = editorOf(documentAt(uri));
  const at = line === undefined ? undefined : new vscode.Position(line - 1, 0);
  return vscode.window.showTextDocument(vscode.Uri.parse(uri), {
    viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One,
    selection: at && new vscode.Range(at, at),
  });
}

export function onDidChangeActiveTab(listener: () => void): vscode.Disposable {
  const { onDidChangeTabs, onDidChangeTabGroups } = vscode.window.tabGroups;
  return vscode.Disposable.from(onDidChangeTabs(listener), onDidChangeTabGroups(listener));
}
