import * as vscode from "vscode";
import type { Connection } from "./connection";

/** The part of the API that came with VS Code 1.101, which is later than the extension asks for. */
interface McpApi {
  McpStdioServerDefinition?: new (label: string, command: string, args: string[]) => object;
  lm?: {
    registerMcpServerDefinitionProvider?: (id: string, provider: object) => vscode.Disposable;
  };
}

/** Offers `planrun mcp` to VS Code's own chat agents, once for each folder. */
export function offerChatTools(connection: Connection): vscode.Disposable {
  const { lm, McpStdioServerDefinition: Definition } = vscode as McpApi;
  if (!Definition || !lm?.registerMcpServerDefinitionProvider) return vscode.Disposable.from();
  const changed = new vscode.EventEmitter<void>();

  const provideMcpServerDefinitions = async (): Promise<object[]> => {
    const command = vscode.workspace.isTrusted ? await connection.executable() : undefined;
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(
      ({ uri }) => uri.scheme === "file",
    );
    if (command === undefined) return [];
    return folders.map(({ name, uri }) => {
      const label = folders.length > 1 ? `planrun (${name})` : "planrun";
      const definition = new Definition(label, command, ["mcp", "--agent", "vscode"]);
      return Object.assign(definition, { cwd: uri });
    });
  };

  return vscode.Disposable.from(
    changed,
    connection.onDidLocate(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    lm.registerMcpServerDefinitionProvider("planrun", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions,
    }),
  );
}
