import * as vscode from "vscode";

/** The open document at a URI, however the server chose to percent-encode it. */
export function documentAt(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === wanted);
}

/** Asks the tabs, as `activeTextEditor` also names output panels and the sides of a diff. */
export function isActiveTab(document: vscode.TextDocument): boolean {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString();
}

/** Shows a file with the cursor on a line, in the tab that it already has if there is one. */
export function reveal(uri: string, line?: number): Thenable<unknown> {
  const document = documentAt(uri);
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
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
