import * as vscode from "vscode";
import type { PlanWriter } from "../plan/writer";
import type { Action, Argument } from "../protocol";
import { messageOf } from "../text";
import { askText } from "../view/input";
import { notify } from "../view/notify";

/** The commands that make the server read the plan from disk. */
const SAVE_FIRST = new Set([
  "planrun.run",
  "planrun.amend",
  "planrun.retry",
  "planrun.resume",
  "planrun.approve",
  "planrun.verify",
]);

/** The one way to the server's commands, for lenses, code actions, buttons and the palette. */
export class ActionRunner {
  constructor(
    private readonly writer: PlanWriter,
    private readonly log: vscode.LogOutputChannel,
    private readonly send: (command: string, argument: Argument) => Promise<void>,
  ) {}

  run({ command, arguments: [argument], input }: Action): Promise<void> {
    return this.execute(command, { ...argument, input: input ?? argument.input });
  }

  /** Never rejects, since VS Code would show the error a second time. */
  async execute(command: string, { input, ...argument }: Argument): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      notify("error", "planrun runs nothing in an untrusted workspace. Trust it, then try again.", [
        {
          title: "Manage Workspace Trust",
          run: () => vscode.commands.executeCommand("workbench.trust.manage"),
        },
      ]);
      return;
    }
    try {
      if (input) {
        const text = await askText(input);
        if (text === undefined) return;
        argument.text = text;
      }
      if (SAVE_FIRST.has(command) && argument.uri && !(await this.writer.save(argument.uri))) {
        throw new Error("The plan could not be saved. Save it, then try again.");
      }
      await this.send(command, argument);
    } catch (error) {
      this.log.warn(`${command}: ${messageOf(error)}`);
      notify("error", messageOf(error));
    }
  }
}
