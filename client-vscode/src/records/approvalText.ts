import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import type { PlanCommand } from "../messages";
import { documentAt } from "../plan/documents";
import type { Confirmation, PlanArgument } from "../protocol";
import type { PlanStore } from "../store";

const SCHEME = "planrun-approval";
const ANSWER = "planrun.approvalText.answer";

/** A command that is too long for a dialog, in a tab with its answers above it while it waits. */
export function registerApprovalText(store: PlanStore, runner: ActionRunner): vscode.Disposable {
  const shown = new Map<string, Confirmation>();
  const changed = new vscode.EventEmitter<void>();

  async function show(confirmation: Confirmation): Promise<void> {
    const query = JSON.stringify(confirmation.argument);
    const uri = vscode.Uri.from({ scheme: SCHEME, path: "/To approve", query });
    const isNew = !documentAt(uri.toString());
    shown.set(uri.query, confirmation);
    const { document } = await vscode.window.showTextDocument(uri);
    // The end of a long line must not be off the screen.
    if (isNew && vscode.workspace.getConfiguration("editor", document).get("wordWrap") === "off") {
      await vscode.commands.executeCommand("editor.action.toggleWordWrap");
    }
    const { subject } = confirmation.argument;
    if (subject) runner.confirmations.noteOpened(subject);
  }

  function provideTextDocumentContent(uri: vscode.Uri): string {
    const found = shown.get(uri.query);
    if (!found) return "This is no longer at hand. Choose Approve again.";
    return `${found.question}\n\n${found.detail}\n`;
  }

  function provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const found = shown.get(uri.query);
    if (!found) return [];
    const { button, argument } = found;
    const offered = store.state.overview.needs.flatMap(({ actions }) => actions);
    const answering = (subjects: unknown[]) =>
      offered.filter(({ arguments: [{ subject }] }) => subjects.includes(subject));
    const lens = (command: vscode.Command) =>
      new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command);
    // The subject of "Allow all" lists those of its requests.
    if (answering(argument.subject?.split(",") ?? []).length === 0) {
      return [lens({ title: "This no longer waits for you", command: "" })];
    }
    const refusals = answering([argument.subject]).filter((a) => a.command === "planrun.reject");
    return [
      lens({ title: button, command: ANSWER, arguments: [uri, "planrun.approve", argument] }),
      ...refusals.map(({ title, command, arguments: [own] }) =>
        lens({ title, command: ANSWER, arguments: [uri, command, own] }),
      ),
    ];
  }

  async function answer(uri: vscode.Uri, command: PlanCommand, argument: PlanArgument) {
    if (!(await runner.execute(command, argument))) return;
    const { tabGroups } = vscode.window;
    const isIts = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
    await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs).filter(isIts));
  }

  let waiting = "";
  /** Only when the needs change, since a redraw can take a click away. */
  function redraw(): void {
    const before = waiting;
    waiting = store.state.overview.needs.map(({ key }) => key).join();
    if (shown.size > 0 && waiting !== before) changed.fire();
  }

  runner.confirmations.showWith("text", show);
  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent }),
    vscode.languages.registerCodeLensProvider(
      { scheme: SCHEME },
      { provideCodeLenses, onDidChangeCodeLenses: changed.event },
    ),
    vscode.commands.registerCommand(ANSWER, answer),
    store.onDidChange(redraw),
  );
}
