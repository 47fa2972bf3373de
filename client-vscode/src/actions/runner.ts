import * as vscode from "vscode";
import type { PlanWriter } from "../plan/writer";
import type { Action, PlanCommand, SendCommand } from "../messages";
import type { PlanArgument } from "../protocol";
import { messageOf } from "../text";
import { askText } from "../view/input";
import { notify } from "../view/notify";
import { remediesFor, TRUST } from "./remedies";

/** The commands that make the server read the plan from disk. */
const SAVE_FIRST = new Set<PlanCommand>([
  "planrun.run",
  "planrun.amend",
  "planrun.retry",
  "planrun.resume",
  "planrun.approve",
  "planrun.verify",
  "planrun.revise",
]);

type Handler = (argument: PlanArgument) => Promise<unknown>;

/** Yes or No: the dialog's own "Cancel" would be taken for cancelling the run. */
async function confirms(question: string): Promise<boolean> {
  const yes: vscode.MessageItem = { title: "Yes" };
  const no: vscode.MessageItem = { title: "No", isCloseAffordance: true };
  return (await vscode.window.showWarningMessage(question, { modal: true }, yes, no)) === yes;
}

/** The one way to the server's commands, for lenses, code actions, buttons and the palette. */
export class ActionRunner {
  private readonly overrides = new Map<PlanCommand, Handler>();

  constructor(
    private readonly writer: PlanWriter,
    private readonly log: vscode.LogOutputChannel,
    private readonly send: SendCommand,
  ) {}

  /** For a command that would open a file, where VS Code has a better way to show the same. */
  override(command: PlanCommand, handler: Handler): void {
    this.overrides.set(command, handler);
  }

  async run(action: Action): Promise<boolean> {
    if (action.command === "planrun.confirm") {
      return this.attempt(action.command, async () => {
        await this.send(action.command, action.arguments[0]);
        return true;
      });
    }
    const { command, input, confirm } = action;
    const [argument] = action.arguments;
    if (confirm && !(await confirms(confirm))) return false;
    return this.execute(command, { ...argument, input: input ?? argument.input });
  }

  /** Resolves to whether the command was carried out. */
  execute(command: PlanCommand, { input, ...argument }: PlanArgument): Promise<boolean> {
    return this.attempt(command, async () => {
      if (input) {
        const text = await askText(input);
        if (text === undefined) return false;
        argument.text = text;
      }
      if (SAVE_FIRST.has(command) && argument.uri && !(await this.writer.save(argument.uri))) {
        throw new Error("The plan could not be saved. Save it, then try again.");
      }
      const handler = this.overrides.get(command);
      if (handler) await handler(argument);
      else await this.send(command, argument);
      return true;
    });
  }

  /** Shows a failure with its remedies. Never rejects, or VS Code would show the error again. */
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

  /** Whether the workspace is trusted. If it is not, the user is told. */
  mayRun(): boolean {
    if (vscode.workspace.isTrusted) return true;
    const message = "planrun runs nothing in an untrusted workspace. Trust it, then try again.";
    notify("error", message, [TRUST]);
    return false;
  }
}
