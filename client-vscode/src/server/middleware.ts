import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { ActionRunner } from "../actions/runner";
import type { PlanWriter } from "../plan/writer";
import type { PlanCommand } from "../messages";
import type { PlanArgument } from "../protocol";
import { showIfReport } from "../records/report";
import type { Lenses } from "../view/lenses";

export function createMiddleware(
  runner: ActionRunner,
  writer: PlanWriter,
  lenses: Lenses,
): lsp.Middleware {
  return {
    // `next` is passed over because it reports a refusal as a failed request, and then rethrows it.
    executeCommand: (command, [argument]) =>
      runner.execute(command as PlanCommand, (argument ?? {}) as PlanArgument),

    window: {
      async showDocument(params, token, next) {
        const result = (await showIfReport(params)) ? { success: true } : await next(params, token);
        if (result instanceof lsp.ResponseError) throw result;
        return result;
      },
    },

    workspace: {
      async handleApplyEdit(params, next) {
        const [change, ...others] = params.edit.documentChanges ?? [];
        if (lsp.TextDocumentEdit.is(change) && others.length === 0) {
          const { uri, version } = change.textDocument;
          if (version !== null && change.edits.every((edit) => "newText" in edit)) {
            const drawn = lenses.drawnAfterEdit(uri);
            const applied = await writer.apply(uri, version, change.edits.map(toTextEdit));
            // The server sends its next ticks on this answer, and they would put the lenses off.
            if (applied) await drawn;
            return { applied };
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
