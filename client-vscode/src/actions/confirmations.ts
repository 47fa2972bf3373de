import * as vscode from "vscode";
import type { PlanCommand, SendRequest } from "../messages";
import type { Confirmation, PlanArgument } from "../protocol";
import { fitsADialog } from "../text";

const TO_CONFIRM = new Set<PlanCommand>(["planrun.approve", "planrun.cancel", "planrun.rollback"]);

/** Opens what is to be approved in a tab, which has the buttons that answer it. */
type Viewer = (confirmation: Confirmation) => Promise<void>;

/** Sees to it that the user has been shown all that a command approves or undoes. */
export class Confirmations {
  private readonly viewers = new Map<Confirmation["kind"], Viewer>();
  private readonly opened = new Set<string>();

  constructor(private readonly request: SendRequest) {}

  showWith(kind: "text" | "changes", viewer: Viewer): void {
    this.viewers.set(kind, viewer);
  }

  /** All that this subject stands for has been opened in a tab. */
  noteOpened(subject: string): void {
    this.opened.add(subject);
  }

  /** The argument to send. Undefined if the user has not agreed, or has yet to read it. */
  async agreed(command: PlanCommand, argument: PlanArgument): Promise<PlanArgument | undefined> {
    if (!TO_CONFIRM.has(command)) return argument;
    const confirmation = await this.request("planrun/confirmation", { ...argument, command });
    if (!confirmation) return argument;
    const { kind, detail, argument: bound } = confirmation;
    const viewer = this.viewers.get(kind);
    if (viewer && bound.subject && this.opened.has(bound.subject)) return bound;
    if (viewer && (kind === "changes" || !fitsADialog(detail))) {
      await viewer(confirmation);
      return undefined;
    }
    return (await agrees(confirmation)) ? bound : undefined;
  }
}

/** "No", because the dialog's own "Cancel" would be taken for cancelling the run. */
async function agrees({ question, detail, button }: Confirmation): Promise<boolean> {
  const yes: vscode.MessageItem = { title: button };
  const no: vscode.MessageItem = { title: "No", isCloseAffordance: true };
  const options = { modal: true, detail };
  return (await vscode.window.showWarningMessage(question, options, yes, no)) === yes;
}
