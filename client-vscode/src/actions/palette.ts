import * as vscode from "vscode";
import type { PlanCommand } from "../messages";
import type { TextPrompt, PlanAction } from "../protocol";
import type { PlanStore } from "../store";
import { plainLabel } from "../text";
import { notify } from "../view/notify";
import { chooseFolder, pickPlan } from "./pickers";
import { actionFor, taskAt } from "./lookup";
import type { ActionRunner } from "./runner";

// The language client registers the server's commands under their own names, hence these others.
const TASK_COMMANDS: Record<string, PlanCommand> = {
  "planrun.runTask": "planrun.run",
  "planrun.skipTask": "planrun.skip",
  "planrun.approveTask": "planrun.approve",
  "planrun.rejectTask": "planrun.reject",
  "planrun.retryTask": "planrun.retry",
  "planrun.rollBackTask": "planrun.rollback",
  "planrun.openTask": "planrun.open",
  "planrun.showTaskLog": "planrun.log",
  "planrun.showTaskDiff": "planrun.diff",
};

const WAITING_TASK_COMMANDS: Record<string, PlanCommand> = {
  "planrun.replyToTask": "planrun.reply",
  "planrun.submitTask": "planrun.submit",
};

const PLAN_COMMANDS: Record<string, PlanCommand> = {
  "planrun.runPlan": "planrun.run",
  "planrun.previewRun": "planrun.preview",
  "planrun.pauseRun": "planrun.pause",
  "planrun.resumeRun": "planrun.resume",
  "planrun.cancelRun": "planrun.cancel",
  "planrun.landRun": "planrun.land",
  "planrun.openRun": "planrun.open",
  "planrun.commentOnRun": "planrun.comment",
  "planrun.showPullRequest": "planrun.browse",
  "planrun.showRunLog": "planrun.log",
  "planrun.showRunDiff": "planrun.diff",
  "planrun.amendRun": "planrun.amend",
  "planrun.giveInstruction": "planrun.say",
  "planrun.verifyTicks": "planrun.verify",
  "planrun.recoverRun": "planrun.recover",
  "planrun.cleanUp": "planrun.cleanup",
};

export function registerPalette(store: PlanStore, runner: ActionRunner): vscode.Disposable {
  const register = (commands: Record<string, PlanCommand>, handle: typeof onTask) =>
    Object.entries(commands).map(([id, command]) =>
      vscode.commands.registerCommand(id, () => handle(command, store, runner)),
    );
  return vscode.Disposable.from(
    ...register(TASK_COMMANDS, onTask),
    ...register(WAITING_TASK_COMMANDS, onWaitingTask),
    ...register(PLAN_COMMANDS, onPlan),
    vscode.commands.registerCommand("planrun.handBackTask", () =>
      onWaitingTask("planrun.retry", store, runner, "planrun.submit"),
    ),
    vscode.commands.registerCommand("planrun.openPullRequest", () =>
      onPlan("planrun.land", store, runner, "pr"),
    ),
    vscode.commands.registerCommand("planrun.runFile", () => onFile("planrun.run", runner)),
    vscode.commands.registerCommand("planrun.examineSetup", () => doctor(runner)),
    vscode.commands.registerCommand("planrun.trySetup", () => doctor(runner, "run")),
  );
}

async function doctor(runner: ActionRunner, option?: "run"): Promise<void> {
  const uri = (await chooseFolder())?.toString();
  if (uri) await runner.execute("planrun.doctor", { uri, option });
}

async function onTask(command: PlanCommand, store: PlanStore, runner: ActionRunner): Promise<void> {
  const editor = markdownEditor();
  if (!editor) {
    notify("info", "Put the cursor in a task of a plan, then try again.");
    return;
  }
  const line = editor.selection.active.line + 1;
  const plan = store.planOf(editor.document);
  const task = plan && taskAt(plan, line);
  const action = actionFor(task, command);
  // With no subject an approval is shown first, as it must be while its lens is out of sight.
  const inSight = editor.visibleRanges.some(
    ({ start, end }) => task && start.line < task.line && task.line <= end.line + 1,
  );
  const isUnseen = command === "planrun.approve" && !inSight;
  const subject = isUnseen ? undefined : action?.arguments[0].subject;
  const uri = editor.document.uri.toString();
  await runner.execute(command, { uri, line, subject, input: inputOf(action) });
}

/**
 * Acts on the task under the cursor, or else on one that the user picks, since they may be in a
 * terminal or in the task's own folder. It must also offer `sign`.
 */
async function onWaitingTask(
  command: PlanCommand,
  store: PlanStore,
  runner: ActionRunner,
  sign = command,
): Promise<void> {
  const offerOf = (owner?: { actions: PlanAction[] }) =>
    actionFor(owner, sign) && actionFor(owner, command);
  const editor = markdownEditor();
  const plan = store.planOf(editor?.document);
  let action = editor && plan && offerOf(taskAt(plan, editor.selection.active.line + 1));
  if (!action) {
    const { needs, plans } = store.state.overview;
    // A plan's copy in a task's folder has that task's actions, and no run with needs.
    const copies = plans.filter(({ run }) => run === null);
    const items = [
      ...needs.map((need) => ({ title: need.headline, about: need.plan, offer: offerOf(need) })),
      ...copies.map((copy) => ({ title: copy.title, about: copy.activity, offer: offerOf(copy) })),
    ].flatMap(({ title, about, offer }) =>
      offer ? [{ label: plainLabel(title), description: plainLabel(about), offer }] : [],
    );
    if (items.length === 0) notify("info", "No task waits for that now.");
    else action = (await vscode.window.showQuickPick(items, { placeHolder: "Choose a task" }))?.offer;
  }
  if (action) await runner.run(action);
}

/** Acts on the plan in the editor; from any other file, on a plan that offers the command. */
async function onPlan(
  command: PlanCommand,
  store: PlanStore,
  runner: ActionRunner,
  option?: string,
): Promise<void> {
  const active = store.activePlan;
  const offering = store.state.overview.plans.filter((plan) => ownAction(plan, command));
  if (active ? ownAction(active, command) : offering.length > 0) {
    // A plan that is not in front of the user is named before anything is done to it.
    const action = ownAction(active ?? (await pickPlan(offering)), command);
    if (!action) return;
    const [argument] = action.arguments;
    await runner.run(option ? { ...action, arguments: [{ ...argument, option }] } : action);
    return;
  }
  // Nothing offers it, and the server's refusal will say why.
  await onFile(command, runner, option);
}

/** A plan also has the actions of a fix task that waits, which has no line of its own. */
function ownAction(plan: { actions: PlanAction[] } | undefined, command: PlanCommand) {
  return plan?.actions.find((each) => each.command === command && !each.arguments[0].task);
}

/** Acts on the Markdown file in the editor, though nothing may show that it is a plan. */
async function onFile(command: PlanCommand, runner: ActionRunner, option?: string): Promise<void> {
  const editor = markdownEditor();
  if (editor) await runner.execute(command, { uri: editor.document.uri.toString(), option });
  else notify("info", "Open the plan, then try again.");
}

function markdownEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  const isMarkdown = editor?.document.languageId === "markdown";
  return isMarkdown && editor.document.uri.scheme === "file" ? editor : undefined;
}

function inputOf(action: PlanAction | undefined): TextPrompt | null | undefined {
  return action?.input ?? action?.arguments[0].input;
}
