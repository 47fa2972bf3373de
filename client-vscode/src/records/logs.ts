import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import type { Argument } from "../protocol";
import type { Ask, Log, Target } from "../requests";
import type { PlanStore } from "../store";
import { targetOf } from "./target";

const SCHEME = "planrun-log";
const POLL_MS = 700;

interface Held {
  text: string;
  digest: string;
  /** A worker's output grows with no word from the server, so a live log is asked for again. */
  mayHaveGrown: boolean;
}

/** "Log" as a read-only document that grows, and stays at its end unless the user scrolls up. */
export function registerLogs(store: PlanStore, runner: ActionRunner, ask: Ask): vscode.Disposable {
  const held = new Map<string, Held>();
  const atTheirEnd = new WeakSet<vscode.TextEditor>();
  const changed = new vscode.EventEmitter<vscode.Uri>();

  function hold(uri: vscode.Uri, { text, digest, live }: Log): string {
    const whole = text ?? held.get(uri.toString())?.text ?? "";
    held.set(uri.toString(), { text: whole, digest, mayHaveGrown: live });
    return whole;
  }

  function read(uri: vscode.Uri): Promise<Log> {
    const seen = held.get(uri.toString())?.digest;
    return ask("planrun/log", { ...(JSON.parse(uri.query) as Target), seen });
  }

  async function show(argument: Argument): Promise<void> {
    const target = targetOf(argument, store);
    const log = await ask("planrun/log", target);
    const name = target.task === undefined ? "run" : `task-${target.task.replace(/[^\w.-]/g, "-")}`;
    const query = JSON.stringify({ uri: target.uri, run: log.run, key: log.key });
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${log.run}/${name}.log`, query });
    hold(uri, log);
    changed.fire(uri);
    scrollToEnd(await vscode.window.showTextDocument(uri));
  }

  async function poll(): Promise<void> {
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri } = editor.document;
      if (store.known.server !== "up" || !held.get(uri.toString())?.mayHaveGrown) continue;
      // What was read stays on show if the server goes away, or the run is cleaned up.
      const log = await read(uri).catch(() => undefined);
      if (log) hold(uri, log);
      if (!log?.text) continue;
      const lastShown = editor.visibleRanges.at(-1)?.end.line ?? 0;
      if (lastShown >= editor.document.lineCount - 2) atTheirEnd.add(editor);
      changed.fire(uri);
    }
  }

  const pollLater = () => setTimeout(() => void poll().finally(() => timer?.refresh()), POLL_MS);
  let timer: NodeJS.Timeout | undefined = pollLater();
  runner.takeOver("planrun.log", show);
  return vscode.Disposable.from(
    changed,
    new vscode.Disposable(() => {
      clearTimeout(timer);
      timer = undefined;
    }),
    store.onDidChange(() => held.forEach((log) => (log.mayHaveGrown = true))),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: async (uri) =>
        held.get(uri.toString())?.text ?? hold(uri, await read(uri)),
    }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      for (const editor of vscode.window.visibleTextEditors) {
        if (editor.document === document && atTheirEnd.delete(editor)) scrollToEnd(editor);
      }
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => held.delete(uri.toString())),
  );
}

function scrollToEnd(editor: vscode.TextEditor): void {
  editor.revealRange(editor.document.lineAt(editor.document.lineCount - 1).range);
}
