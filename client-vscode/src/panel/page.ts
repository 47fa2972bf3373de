import { randomBytes } from "node:crypto";
import * as vscode from "vscode";

/** Holds no text of any plan: that arrives in messages, and is only ever set as text. */
export function pageFor(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomBytes(16).toString("hex");
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Run</title>
    <link rel="stylesheet" href="${asset("panel.css")}">
  </head>
  <body>
    <main></main>
    <script nonce="${nonce}" src="${asset("panel.js")}"></script>
  </body>
</html>`;
}
