import * as vscode from "vscode";
import type { PlanWriter } from "../plan/writer";
import type { Action, Argument } from "../protocol";
import type { Ask } from "../requests";
import { messageOf } from "../text";
import { askText } from "../view/input";
import { notify } from "../view/notify";
import { remediesFor, TRUST } from "./remedies";

/** The commands that make the server read the plan from disk. */
const SAVE_FIRST = new Set([
  "planrun.run",
  "planrun.amend",
  "planrun.retry",
  "planrun.resume",
  "planrun.approve",
  "planrun.verify",
  "planrun.revise",
]);

type Handler = (argument: Argument) => Promise<unknown>;

/** Yes or No: the dialog's own "Cancel" would be taken for cancelling the run. */
async function agrees(question: string): Promise<boolean> {
  const yes: vscode.MessageItem = { title: "Yes" };
  const no: vscode.MessageItem = { title: "No", isCloseAffordance: true };
  return (await vscode.window.showWarningMessage(question, { modal: true }, yes, no)) === yes;
}

/** The one way to the server's commands, for lenses, code actions, buttons and the palette. */
export class ActionRunner {
  private readonly takenOver = new Map<string, Handler>();

  constructor(
    private readonly writer: PlanWriter,
    private readonly log: vscode.LogOutputChannel,
    private readonly ask: Ask,
  ) {}

  /** For a command that would open a file, where VS Code has a better way to show the same. */
  takeOver(command: string, handler: Handler): void {
    this.takenOver.set(command, handler);
  }

  async run({ command, arguments: [argument], input, confirm }: Action): Promise<boolean> {
    if (confirm && !(await agrees(confirm))) return false;
    return this.execute(command, { ...argument, input: input ?? argument.input });
  }

  /** Says whether it was carried out. */
  execute(command: string, { input, ...argument }: Argument): Promise<boolean> {
    return this.attempt(command, async () => {
      if (input) {
        const text = await askText(input);
        if (text === undefined) return false;
        argument.text = text;
      }
      if (SAVE_FIRST.has(command) && argument.uri && !(await this.writer.save(argument.uri))) {
        throw new Error("The plan could not be saved. Save it, then try again.");
      }
      const handler = this.takenOver.get(command);
      if (handler) await handler(argument);
      else await this.ask("workspace/executeCommand", { command, arguments: [argument] });
      return true;
    });
  }

  /** Shows a failure with what mends it. Never rejects, or VS Code would show the error again. */
  async attempt(name: string, work: () => Promise<boolean>): Promise<boolean> {
    if (!this.mayRun()) return false;
    try {
      return await work();
    } catch (error) {
      this.log.warn(`${name}: ${messageOf(error)}`);
      notify("error", messageOf(error), remediesFor(error));
      return false;
    }
  }

  /** Tells the user if not. */
  mayRun(): boolean {
    if (vscode.workspace.isTrusted) return true;
    const message = "planrun runs nothing in an untrusted workspace. Trust it, then try again.";
    notify("error", message, [TRUST]);
    return false;
  }
}
