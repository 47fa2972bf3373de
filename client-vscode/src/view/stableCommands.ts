import * as vscode from "vscode";

const MOST_KEPT = 5000;

/**
 * Commands that take no argument. VS Code forgets an argument as soon as its lens or row is drawn
 * again, so a click that was on its way would fail.
 */
export class StableCommands implements vscode.Disposable {
  /** By key, the one that was asked for last at the end. */
  private readonly commands = new Map<string, { id: string; registration: vscode.Disposable }>();
  private count = 0;

  /** The id of a command that calls `run(argument)`. `kind` names the function. */
  commandFor<Argument>(kind: string, argument: Argument, run: (argument: Argument) => unknown): string {
    const key = JSON.stringify([kind, argument]);
    let command = this.commands.get(key);
    if (!command) {
      // The underscore keeps it out of the list of keyboard shortcuts.
      const id = `_planrun.click.${this.count++}`;
      command = { id, registration: vscode.commands.registerCommand(id, () => run(argument)) };
    }
    this.commands.delete(key);
    this.commands.set(key, command);
    for (const [oldest, { registration }] of this.commands) {
      if (this.commands.size <= MOST_KEPT) break;
      registration.dispose();
      this.commands.delete(oldest);
    }
    return command.id;
  }

  dispose(): void {
    this.commands.forEach(({ registration }) => void registration.dispose());
  }
}
