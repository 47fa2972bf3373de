import * as vscode from "vscode";
import type { PlanCommand } from "../messages";
import type { TextPrompt, PlanAction } from "../protocol";
import type { PlanStore } from "../store";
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
  "planrun.showTaskLog": "planrun.log",
  "planrun.showTaskDiff": "planrun.diff",
};

const PLAN_COMMANDS: Record<string, PlanCommand> = {
  "planrun.runPlan": "planrun.run",
  "planrun.previewRun": "planrun.preview",
  "planrun.pauseRun": "planrun.pause",
  "planrun.resumeRun": "planrun.resume",
  "planrun.cancelRun": "planrun.cancel",
  "planrun.landRun": "planrun.land",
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
    ...register(PLAN_COMMANDS, onPlan),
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

/** Acts on the plan in the editor; from any other file, on a plan that offers the command. */
async function onPlan(command: PlanCommand, store: PlanStore, runner: ActionRunner): Promise<void> {
  const active = store.activePlan;
  const offering = store.state.overview.plans.filter((plan) => actionFor(plan, command));
  if (active ? actionFor(active, command) : offering.length > 0) {
    // A plan that is not in front of the user is named before anything is done to it.
    const action = actionFor(active ?? (await pickPlan(offering)), command);
    if (action) await runner.run(action);
    return;
  }
  // Nothing offers it, and the server's refusal will say why.
  await onFile(command, runner);
}

/** Acts on the Markdown file in the editor, though nothing may show that it is a plan. */
async function onFile(command: PlanCommand, runner: ActionRunner): Promise<void> {
  const editor = markdownEditor();
  if (editor) await runner.execute(command, { uri: editor.document.uri.toString() });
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
