import { createHash } from "node:crypto";
import * as vscode from "vscode";
import { actionFor } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import type { PlanCommand, SendRequest } from "../messages";
import type { FileVersion, ListedNeed, PlanArgument } from "../protocol";
import { onDidChangeActiveTab } from "../plan/documents";
import type { PlanStore } from "../store";
import { setContext } from "../view/contexts";
import { notify } from "../view/notify";
import { targetOf } from "./target";

const SCHEME = "planrun-change";
const JUST_ANSWERED_MS = 1000;

/** A side's address names what it was opened for, so an old tab cannot approve a newer diff. */
interface SideAddress {
  uri: string;
  subject: string | null;
  blob?: string | null;
  /** The digest of a text that is not in git. */
  text?: string;
}

/** "Changes" in the diff editor, with Approve and Reject while exactly that diff waits for them. */
export function registerChanges(
  store: PlanStore,
  runner: ActionRunner,
  request: SendRequest,
): vscode.Disposable {
  const texts = new Map<string, string>();
  let answeredAt = -Infinity;

  async function show(argument: PlanArgument): Promise<void> {
    const target = targetOf(argument, store);
    const { title, files, subject } = await request("planrun/changes", target);
    const uriOf = (path: string, side: FileVersion | null) => {
      const address: SideAddress = { uri: target.uri, subject, blob: side?.blob };
      if (side?.text) {
        address.text = createHash("sha256").update(side.text).digest("hex");
        texts.set(address.text, side.text);
      }
      const rooted = `/${path.replace(/^\/+/, "")}`;
      return vscode.Uri.from({ scheme: SCHEME, path: rooted, query: JSON.stringify(address) });
    };
    const [only, ...others] = files;
    if (!only) {
      notify("info", `${title}: nothing has changed.`);
    } else if (others.length === 0) {
      const sides = [uriOf(only.path, only.before), uriOf(only.path, only.after)];
      const name = only.path.split("/").at(-1) ?? "";
      await vscode.commands.executeCommand("vscode.diff", ...sides, `${title}: ${name}`);
    } else {
      // A tab names only its files that have two sides, and the buttons go by those names.
      const padded = subject && !files.some(({ before, after }) => before && after) ? only : null;
      const rows = files.map((file) => [
        uriOf(file.path, file.after),
        ...[file.before, file.after].map((side) =>
          side || file === padded ? uriOf(file.path, side) : undefined,
        ),
      ]);
      await vscode.commands.executeCommand("vscode.changes", title, rows);
    }
    if (subject) runner.confirmations.noteOpened(subject);
  }

  function provideTextDocumentContent(side: vscode.Uri): Promise<string> | string {
    const { uri, blob, text } = JSON.parse(side.query) as SideAddress;
    if (blob) return request("planrun/blob", { uri, blob });
    return text ? (texts.get(text) ?? "This is no longer at hand. Open Changes again.") : "";
  }

  function needInFront(): ListedNeed | undefined {
    const side = sidesOf(vscode.window.tabGroups.activeTabGroup.activeTab).find(
      (uri) => uri.scheme === SCHEME,
    );
    const address = side && (JSON.parse(side.query) as SideAddress);
    if (!address?.subject) return undefined;
    const samePlan = (uri: string) =>
      vscode.Uri.parse(uri).toString() === vscode.Uri.parse(address.uri).toString();
    return store.state.overview.needs.find(
      ({ uri, file, actions }) =>
        [uri, file].some(samePlan) &&
        actions.some(({ arguments: [{ subject }] }) => subject === address.subject),
    );
  }

  async function answer(command: PlanCommand): Promise<void> {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    const action = actionFor(needInFront(), command);
    if (action && (await runner.run(action))) {
      answeredAt = performance.now();
      if (tab) await vscode.window.tabGroups.close(tab);
    } else if (!action && performance.now() - answeredAt > JUST_ANSWERED_MS) {
      notify("info", "These changes no longer wait for you.");
    }
  }

  const offerButtons = () => setContext("changesAwaitApproval", needInFront() !== undefined);
  runner.override("planrun.diff", show);
  runner.confirmations.showWith("changes", ({ argument }) => show(argument));
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent }),
    vscode.commands.registerCommand("planrun.changes.approve", () => answer("planrun.approve")),
    vscode.commands.registerCommand("planrun.changes.reject", () => answer("planrun.reject")),
    store.onDidChange(offerButtons),
    onDidChangeActiveTab(offerButtons),
  );
}

function sidesOf(tab: vscode.Tab | undefined): vscode.Uri[] {
  if (tab?.input instanceof vscode.TabInputTextDiff) return [tab.input.modified];
  // The tab of several files has no published type yet.
  const input = tab?.input as { textDiffs?: vscode.TabInputTextDiff[] } | undefined;
  return input?.textDiffs?.map(({ modified }) => modified) ?? [];
}
