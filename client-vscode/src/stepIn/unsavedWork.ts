import * as vscode from "vscode";

/** Where the server puts the folders that Open gives. */
const IN_AN_OPENED_FOLDER = /\/planrun\/.*\/opened\//;

/** Saves the edits in those folders, and no other. False if one could not be saved. */
export async function saveOpenedWork(): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && IN_AN_OPENED_FOLDER.test(uri.path),
  );
  return (await Promise.all(unsaved.map((document) => document.save()))).every(Boolean);
}
