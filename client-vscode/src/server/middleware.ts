import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { ActionRunner } from "../actions/runner";
import type { PlanWriter } from "../plan/writer";
import type { PlanCommand } from "../messages";
import type { PlanArgument } from "../protocol";
import { escapeIcons } from "../text";

export function createMiddleware(runner: ActionRunner, writer: PlanWriter): lsp.Middleware {
  return {
    // `next` is passed over because it reports a refusal as a failed request, and then rethrows it.
    executeCommand: (command, [argument]) =>
      runner.execute(command as PlanCommand, (argument ?? {}) as PlanArgument),

    async provideCodeLenses(document, token, next) {
      const lenses = await next(document, token);
      for (const { command } of lenses ?? []) {
        if (command) command.title = escapeIcons(command.title);
      }
      return lenses;
    },

    workspace: {
      async handleApplyEdit(params, next) {
        const [change, ...others] = params.edit.documentChanges ?? [];
        if (lsp.TextDocumentEdit.is(change) && others.length === 0) {
          const { uri, version } = change.textDocument;
          if (version !== null && change.edits.every((edit) => "newText" in edit)) {
            return { applied: await writer.apply(uri, version, change.edits.map(toTextEdit)) };
          }
        }
        const result = await next(params, lsp.CancellationToken.None);
        if (result instanceof lsp.ResponseError) throw result;
        return result;
      },
    },
  };
}

function toTextEdit({ range: { start, end }, newText }: lsp.TextEdit): vscode.TextEdit {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  return new vscode.TextEdit(range, newText);
}
