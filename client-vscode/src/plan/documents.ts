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
