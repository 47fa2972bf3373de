import * as vscode from "vscode";
import type { ListedPlan } from "../protocol";

const STORED = "hiddenFromStatusBar";
const MOST_REMEMBERED = 200;

/** What the user took off the status bar. A plan's next run is shown again. */
export class HiddenRuns implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly memory: vscode.Memento) {}

  has(plan: ListedPlan): boolean {
    return this.keys.includes(plan.run ?? plan.file);
  }

  hide(plan: ListedPlan): Promise<void> {
    return this.keep([...this.keys, plan.run ?? plan.file].slice(-MOST_REMEMBERED));
  }

  showAll(): Promise<void> {
    return this.keep([]);
  }

  dispose(): void {
    this.changed.dispose();
  }

  private get keys(): string[] {
    return this.memory.get<string[]>(STORED, []);
  }

  private async keep(keys: string[]): Promise<void> {
    await this.memory.update(STORED, keys);
    this.changed.fire();
  }
}
