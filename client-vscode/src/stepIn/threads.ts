import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import { paced } from "../pace";
import { onDidChangeActiveTab } from "../plan/documents";
import type { ThreadsParams, ThreadsResult } from "../protocol";
import { addressInFront, addressOf, type SideAddress } from "../records/sides";
import type { Connection } from "../server/connection";
import type { PlanStore } from "../store";
import { messageOf } from "../text";
import { setContext } from "../view/contexts";
import { type Note, ThreadWidgets } from "./threadWidgets";

/** Comment threads in the open diffs. The server has them all, so nothing is kept here. */
export function registerThreads(
  store: PlanStore,
  runner: ActionRunner,
  connection: Connection,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const controller = vscode.comments.createCommentController("planrun", "planrun");
  controller.options = { prompt: "Reply…", placeHolder: "What should change?" };
  const widgets = new ThreadWidgets(controller);
  /** By diff: the last answer, and how the runs stood when it was asked for. */
  const answers = new Map<string, { stamp: string; result: Promise<ThreadsResult | undefined> }>();
  /** The begun threads whose comment the server has taken. */
  const taken: vscode.CommentThread[] = [];
  let inFront: ThreadsResult | undefined;

  async function threadsAt(address: SideAddress | undefined): Promise<ThreadsResult | undefined> {
    if (!address?.compared) return undefined;
    const params: ThreadsParams = { uri: address.uri, compared: address.compared };
    const changes = store.plans.map(({ run }) => run?.changedAt);
    const [key, stamp] = [JSON.stringify(params), JSON.stringify([store.state.server, changes])];
    const last = answers.get(key);
    if (last?.stamp === stamp) return last.result;
    const result = connection.request("planrun/threads", params).catch((error: unknown) => {
      log.warn(`planrun/threads: ${messageOf(error)}`);
      return last?.result;
    });
    answers.set(key, { stamp, result });
    return result;
  }

  const redraw = paced(async () => {
    const arriving = taken.splice(0);
    const sides = vscode.workspace.textDocuments.flatMap((document) => {
      const address = addressOf(document.uri);
      return address ? [{ document, address }] : [];
    });
    if (sides.length === 0) answers.clear();
    const results = await Promise.all(sides.map(({ address }) => threadsAt(address)));
    widgets.show(
      sides.flatMap(({ document, address }, index) =>
        (results[index]?.threads ?? [])
          .filter(({ path, side }) => path === address.path && side === address.side)
          .map((thread) => ({ document, thread, canReply: results[index]?.takesComments ?? false })),
      ),
    );
    // Its comment has joined another thread.
    for (const widget of arriving) if (widgets.begun.delete(widget)) widget.dispose();
    inFront = await threadsAt(addressInFront());
    setContext("changesHaveUnsent", Boolean(inFront?.send));
    setContext("changesAreStale", Boolean(inFront?.newer));
  });

  controller.commentingRangeProvider = {
    async provideCommentingRanges({ uri, lineCount }) {
      const address = addressOf(uri);
      const hasFile = address?.blob ?? address?.text;
      const takesComments = hasFile && (await threadsAt(address))?.takesComments;
      return takesComments ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
    },
  };

  async function add({ thread, text }: vscode.CommentReply): Promise<void> {
    const address = addressOf(thread.uri);
    if (!address?.compared) return;
    const { uri, compared, path, side } = address;
    const id = widgets.idOf(thread);
    // VS Code shows a thread below the last of the selected lines.
    const spot = { compared, path, side, line: thread.range.end.line + 1, thread: id };
    const send = async () => {
      await connection.executeCommand("planrun.comment", { uri, run: compared.run, text, spot });
      return true;
    };
    // VS Code empties the box whether or not the comment was taken.
    const copy = { title: "Copy My Comment", run: () => vscode.env.clipboard.writeText(text) };
    if (!id) widgets.begun.add(thread);
    if (await runner.attempt("planrun.comment", send, [copy])) taken.push(thread);
    else widgets.begun.delete(thread);
    answers.clear();
    redraw();
  }

  async function showNewer(): Promise<void> {
    const [tab, newer] = [vscode.window.tabGroups.activeTabGroup.activeTab, inFront?.newer];
    if (!tab || !newer) return;
    await vscode.window.tabGroups.close(tab);
    await runner.run(newer);
  }

  const { registerCommand } = vscode.commands;
  redraw();
  return vscode.Disposable.from(
    controller,
    store.onDidChange(redraw),
    onDidChangeActiveTab(redraw),
    vscode.workspace.onDidOpenTextDocument(redraw),
    vscode.workspace.onDidCloseTextDocument(redraw),
    registerCommand("planrun.thread.add", add),
    registerCommand("planrun.thread.withdraw", ({ withdraw }: Note) => withdraw && runner.run(withdraw)),
    registerCommand("planrun.changes.send", () => inFront?.send && runner.run(inFront.send)),
    registerCommand("planrun.changes.newer", showNewer),
  );
}
