import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import type { SendRequest } from "../messages";
import type { LogResult, PlanArgument, RunTarget } from "../protocol";
import type { PlanStore } from "../store";
import { targetOf } from "./target";

const SCHEME = "planrun-log";
const POLL_MS = 700;

interface CachedLog {
  text: string;
  digest: string;
  /** A worker's output grows with no word from the server, so a live log is asked for again. */
  mayHaveGrown: boolean;
}

/** "Log" as a read-only document that grows, and stays at its end unless the user scrolls up. */
export function registerLogs(
  store: PlanStore,
  runner: ActionRunner,
  request: SendRequest,
): vscode.Disposable {
  const cached = new Map<string, CachedLog>();
  const atTheirEnd = new WeakSet<vscode.TextEditor>();
  const changed = new vscode.EventEmitter<vscode.Uri>();

  function cache(uri: vscode.Uri, { text, digest, live }: LogResult): string {
    const whole = text ?? cached.get(uri.toString())?.text ?? "";
    cached.set(uri.toString(), { text: whole, digest, mayHaveGrown: live });
    return whole;
  }

  function read(uri: vscode.Uri): Promise<LogResult> {
    const seen = cached.get(uri.toString())?.digest;
    return request("planrun/log", { ...(JSON.parse(uri.query) as RunTarget), seen });
  }

  async function show(argument: PlanArgument): Promise<void> {
    const target = targetOf(argument, store);
    const log = await request("planrun/log", target);
    const name = target.task ? `task-${target.task.replace(/[^\w.-]/g, "-")}` : "run";
    const query = JSON.stringify({ uri: target.uri, run: log.run, key: log.key });
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${log.run}/${name}.log`, query });
    cache(uri, log);
    changed.fire(uri);
    scrollToEnd(await vscode.window.showTextDocument(uri));
  }

  async function poll(): Promise<void> {
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri } = editor.document;
      if (store.state.server !== "up" || !cached.get(uri.toString())?.mayHaveGrown) continue;
      // What was read stays on show if the server goes away, or the run is cleaned up.
      const log = await read(uri).catch(() => undefined);
      if (log) cache(uri, log);
      if (!log?.text) continue;
      const lastShown = editor.visibleRanges.at(-1)?.end.line ?? 0;
      if (lastShown >= editor.document.lineCount - 2) atTheirEnd.add(editor);
      changed.fire(uri);
    }
  }

  const pollLater = () => setTimeout(() => void poll().finally(() => timer?.refresh()), POLL_MS);
  let timer: NodeJS.Timeout | undefined = pollLater();
  runner.override("planrun.log", show);
  return vscode.Disposable.from(
    changed,
    new vscode.Disposable(() => {
      clearTimeout(timer);
      timer = undefined;
    }),
    store.onDidChange(() => cached.forEach((log) => (log.mayHaveGrown = true))),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: async (uri) =>
        cached.get(uri.toString())?.text ?? cache(uri, await read(uri)),
    }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      for (const editor of vscode.window.visibleTextEditors) {
        if (editor.document === document && atTheirEnd.delete(editor)) scrollToEnd(editor);
      }
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => cached.delete(uri.toString())),
  );
}

function scrollToEnd(editor: vscode.TextEditor): void {
  editor.revealRange(editor.document.lineAt(editor.document.lineCount - 1).range);
}
