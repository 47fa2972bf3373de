import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

const REPORT = /\/planrun\/runs\/[^/]+\/shown\/report\.md$/;
/** Not the command `markdown.showPreview`, whose tab goes on to show whichever plan is opened next. */
const PREVIEW = "vscode.markdown.preview.editor";

/** Opens a run's report rendered. False for any other file, and where Markdown has no preview. */
export async function showIfReport({ uri }: lsp.ShowDocumentParams): Promise<boolean> {
  const canRender = vscode.extensions.getExtension("vscode.markdown-language-features");
  if (!canRender || !REPORT.test(uri)) return false;
  await vscode.commands.executeCommand("vscode.openWith", vscode.Uri.parse(uri), PREVIEW);
  return true;
}
