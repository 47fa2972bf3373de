import * as vscode from "vscode";
import type { PlanWriter } from "../plan/writer";
import type { Action, PlanCommand, SendCommand, SendRequest } from "../messages";
import type { PlanArgument, TextPrompt } from "../protocol";
import { reportNoServer, ServerDown } from "../server/failures";
import { messageOf } from "../text";
import { askText } from "../view/input";
import { type Button, notify } from "../view/notify";
import { DoubleClicks } from "./doubleClicks";
import { saveOpenedWork } from "../stepIn/unsavedWork";
import { Confirmations } from "./confirmations";
import { remediesFor, TRUST } from "./remedies";

/** The commands that make the server read the plan from disk. */
const SAVE_FIRST = new Set<PlanCommand>([
  "planrun.run",
  "planrun.amend",
  "planrun.retry",
  "planrun.resume",
  "planrun.approve",
  "planrun.preview",
  "planrun.verify",
  "planrun.revise",
]);

/** The commands that take a task's work from its opened folder. */
const READS_A_FOLDER = new Set<PlanCommand>(["planrun.submit", "planrun.retry", "planrun.approve"]);

type Handler = (argument: PlanArgument) => Promise<unknown>;

/** Undefined if the user pressed Escape. */
type Asker = (
  input: TextPrompt & { draft?: string },
  argument: PlanArgument,
) => Promise<string | undefined>;

/** The texts to ask the user for, in order, by the key of the argument that each goes in. */
type Inputs = Partial<Record<"text" | "check", TextPrompt>>;
type Texts = Partial<Record<keyof Inputs, string>>;

/** The one way to the server's commands, for lenses, code actions, buttons and the palette. */
export class ActionRunner {
  readonly confirmations: Confirmations;
  private readonly overrides = new Map<PlanCommand, Handler>();
  private readonly askers = new Map<PlanCommand, Asker>();
  private readonly clicks = new DoubleClicks();
  /** What was typed for an action that has not been carried out. */
  private readonly drafts = new Map<string, Texts>();

  constructor(
    private readonly writer: PlanWriter,
    private readonly log: vscode.LogOutputChannel,
    private readonly send: SendCommand,
    request: SendRequest,
  ) {
    this.confirmations = new Confirmations(request);
  }

  /** For a command that would open a file, where VS Code has a better way to show the same. */
  override(command: PlanCommand, handler: Handler): void {
    this.overrides.set(command, handler);
  }

  /** For a command whose text needs more than an input box. */
  askWith(command: PlanCommand, asker: Asker): void {
    this.askers.set(command, asker);
  }

  run(action: Action): Promise<boolean> {
    if (action.command === "planrun.confirm") {
      const click = { command: action.command, argument: action.arguments[0] };
      return this.clicks.once(click, () =>
        this.attempt(click.command, async () => {
          await this.send(click.command, click.argument);
          return true;
        }),
      );
    }
    const [argument] = action.arguments;
    return this.execute(action.command, { ...argument, input: action.input ?? argument.input });
  }

  /** Resolves to whether the command was carried out. */
  execute(
    command: PlanCommand,
    { input, ...argument }: PlanArgument,
    inputs: Inputs = input ? { text: input } : {},
    onLens = false,
  ): Promise<boolean> {
    const { uri, task, line, option } = argument;
    const draftKey = JSON.stringify([command, uri, task ?? line, option]);
    const run = () => this.execute(command, argument, inputs);
    const work = async () => {
      const texts = await this.askFor(command, argument, inputs, draftKey);
      const agreed = texts && (await this.confirmations.agreed(command, { ...argument, ...texts }));
      if (!agreed) return false;
      await this.carryOut(command, agreed);
      this.drafts.delete(draftKey);
      return true;
    };
    return this.clicks.once({ command, argument, onLens }, () =>
      this.attempt(command, work, inputs.text ? [{ title: "Edit and Try Again", run }] : []),
    );
  }

  /** Undefined if the user pressed Escape. */
  private async askFor(
    command: PlanCommand,
    argument: PlanArgument,
    inputs: Inputs,
    draftKey: string,
  ): Promise<Texts | undefined> {
    const ask: Asker = this.askers.get(command) ?? ((input) => askText(input));
    const texts: Texts = {};
    for (const [key, prompt] of Object.entries(inputs) as [keyof Inputs, TextPrompt][]) {
      const draft = this.drafts.get(draftKey);
      texts[key] = await ask({ ...prompt, draft: draft?.[key] }, argument);
      if (texts[key] === undefined) return undefined;
      this.drafts.set(draftKey, { ...draft, ...texts });
    }
    return texts;
  }

  private async carryOut(command: PlanCommand, argument: PlanArgument): Promise<void> {
    if (SAVE_FIRST.has(command) && argument.uri && !(await this.writer.save(argument.uri))) {
      throw new Error("The plan could not be saved. Save it, then try again.");
    }
    if (READS_A_FOLDER.has(command) && !(await saveOpenedWork())) {
      throw new Error("Your files could not be saved. Save them, then try again.");
    }
    const handler = this.overrides.get(command);
    if (handler) await handler(argument);
    else await this.send(command, argument);
  }

  /** Shows a failure with its remedies. Never rejects, or VS Code would show the error again. */
  async attempt(name: string, work: () => Promise<boolean>, more: Button[] = []): Promise<boolean> {
    if (!this.mayRun()) return false;
    try {
      return await work();
    } catch (error) {
      this.log.warn(`${name}: ${messageOf(error)}`);
      const buttons = [...remediesFor(error), ...more];
      if (error instanceof ServerDown) reportNoServer(error.message, buttons);
      else notify("error", messageOf(error), buttons);
      return false;
    }
  }

  /** Whether the workspace is trusted. If it is not, the user is told. */
  mayRun(): boolean {
    if (vscode.workspace.isTrusted) return true;
    const message = "planrun runs nothing in an untrusted workspace. Trust it, then try again.";
    // Trusting the workspace starts another server, which takes this back.
    reportNoServer(message, [TRUST]);
    return false;
  }
}
