import { createHash } from "node:crypto";
import * as vscode from "vscode";
import { actionFor } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import type { PlanCommand, SendRequest } from "../messages";
import type { DiffFile, ListedNeed, PlanArgument } from "../protocol";
import { onDidChangeActiveTab } from "../plan/documents";
import type { PlanStore } from "../store";
import { setContext } from "../view/contexts";
import { notify } from "../view/notify";
import { addressInFront, addressOf, SCHEME, type SideAddress, uriOfSide } from "./sides";
import { targetOf } from "./target";

const JUST_ANSWERED_MS = 1000;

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
    const { title, files, subject, compared } = await request("planrun/changes", target);
    const uriOf = (file: DiffFile, side: SideAddress["side"]) => {
      const { path, [side]: version } = file;
      const address: SideAddress = { uri: target.uri, subject, compared, path, side };
      if (version?.blob) address.blob = version.blob;
      if (version?.text) {
        address.text = createHash("sha256").update(version.text).digest("hex");
        texts.set(address.text, version.text);
      }
      return uriOfSide(address);
    };
    const [only, ...others] = files;
    if (!only) {
      notify("info", `${title}: nothing has changed.`);
    } else if (others.length === 0) {
      const sides = [uriOf(only, "before"), uriOf(only, "after")];
      const name = only.path.split("/").at(-1) ?? "";
      await vscode.commands.executeCommand("vscode.diff", ...sides, `${title}: ${name}`);
    } else {
      // A tab names only its files that have two sides, and the buttons go by those names.
      const padded = files.some(({ before, after }) => before && after) ? null : only;
      const rows = files.map((file) => [
        uriOf(file, "after"),
        ...(["before", "after"] as const).map((side) =>
          file[side] || file === padded ? uriOf(file, side) : undefined,
        ),
      ]);
      await vscode.commands.executeCommand("vscode.changes", title, rows);
    }
    if (subject) runner.confirmations.noteOpened(subject);
  }

  async function provideTextDocumentContent(document: vscode.Uri): Promise<string> {
    const address = addressOf(document);
    if (address?.blob) return request("planrun/blob", { uri: address.uri, blob: address.blob });
    if (!address?.text) return "";
    const text = texts.get(address.text) ?? (await textAfterReload(address));
    return text ?? "This is no longer at hand. Open Changes again.";
  }

  async function textAfterReload({ uri, compared, path, side }: SideAddress) {
    if (!compared) return undefined;
    const now = await request("planrun/changes", { uri, run: compared.run, key: compared.key });
    if (JSON.stringify(now.compared) !== JSON.stringify(compared)) return undefined;
    return now.files.find((file) => file.path === path)?.[side]?.text;
  }

  function needInFront(): ListedNeed | undefined {
    const address = addressInFront();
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
