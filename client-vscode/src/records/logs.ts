import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import type { SendRequest } from "../messages";
import type { PlanArgument, RunTarget } from "../protocol";
import type { PlanStore } from "../store";
import { Following } from "./following";
import { lineEdits } from "./lineEdits";
import { targetOf } from "./target";

const SCHEME = "planrun-log";
const POLL_MS = 300;

interface OpenLog {
  /** Of the text that the document has. */
  digest: string | undefined;
  /** A worker's output grows with no word from the server, so a live log is asked for again. */
  mayHaveGrown: boolean;
  updating: boolean;
}

/** "Log" as a read-only document that grows, and stays at its end unless the user scrolls up. */
export function registerLogs(
  store: PlanStore,
  runner: ActionRunner,
  request: SendRequest,
): vscode.Disposable {
  const open = new Map<string, OpenLog>();
  const following = new Following(SCHEME);
  const read = (uri: vscode.Uri, seen?: string) =>
    request("planrun/log", { ...(JSON.parse(uri.query) as RunTarget), seen, inPart: true });

  function remember(uri: vscode.Uri, digest?: string): OpenLog {
    const log = { digest, mayHaveGrown: true, updating: false };
    open.set(uri.toString(), log);
    return log;
  }

  async function provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const { text, digest } = await read(uri);
    remember(uri, digest);
    return text ?? "";
  }

  async function show(argument: PlanArgument): Promise<void> {
    const target = targetOf(argument, store);
    const { run, key } = await request("planrun/log", target);
    const name = target.task ? `task-${target.task.replace(/[^\w.-]/g, "-")}` : "run";
    const query = JSON.stringify({ uri: target.uri, run, key });
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${run}/${name}.log`, query });
    following.start(await vscode.window.showTextDocument(uri));
    poll();
  }

  /** By an edit, since VS Code would take seconds to replace and wrap the whole of a long log. */
  async function update(document: vscode.TextDocument, log: OpenLog): Promise<void> {
    log.mayHaveGrown = false;
    const { text, keptLines, digest, live } = await read(document.uri, log.digest);
    if (document.isClosed) return;
    if (text !== null) {
      const edit = new vscode.WorkspaceEdit();
      edit.set(document.uri, editsFor(document, keptLines, text));
      log.digest = undefined;
      if (await vscode.workspace.applyEdit(edit)) log.digest = digest;
    }
    log.mayHaveGrown ||= live || log.digest !== digest;
    following.keepUp(document);
  }

  function poll(): void {
    if (store.state.server !== "up") return;
    for (const { document } of vscode.window.visibleTextEditors) {
      if (document.uri.scheme !== SCHEME) continue;
      const log = open.get(document.uri.toString()) ?? remember(document.uri);
      if (!log.mayHaveGrown || log.updating) continue;
      log.updating = true;
      // What was read stays on show if the server goes away, or the run is cleaned up.
      void update(document, log)
        .catch(() => undefined)
        .finally(() => (log.updating = false));
    }
  }

  const timer = setInterval(poll, POLL_MS);
  runner.override("planrun.log", show);
  return vscode.Disposable.from(
    following,
    new vscode.Disposable(() => clearInterval(timer)),
    store.onDidChange(() => open.forEach((log) => (log.mayHaveGrown = true))),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => open.delete(uri.toString())),
  );
}

/** Makes `text` all that follows the first `kept` lines. A reader's place in what stays is kept. */
function editsFor(document: vscode.TextDocument, kept: number, text: string): vscode.TextEdit[] {
  const rest = document.validateRange(new vscode.Range(kept, 0, document.lineCount, 0));
  const linesOf = (part: string) => part.split("\n").slice(0, -1);
  const edits = lineEdits(linesOf(document.getText(rest)), linesOf(text));
  return edits.map(({ start, end, lines }) => {
    const range = new vscode.Range(kept + start, 0, kept + end, 0);
    return new vscode.TextEdit(range, lines.map((line) => `${line}\n`).join(""));
  });
}
