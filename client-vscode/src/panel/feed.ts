import type * as vscode from "vscode";
import type { PanelState, PanelUpdate } from "./messages";

const PAUSE_MS = 100;

/** Sends a page only what changed, and only once it has drawn the last, so nothing ever queues up. */
export class PageFeed implements vscode.Disposable {
  /** The tasks that the page has, as JSON. */
  private sent: string[] = [];
  private isStale = true;
  private isDrawing = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    private readonly current: () => PanelState,
  ) {
    this.listener = panel.onDidChangeViewState(() => this.startOver());
  }

  /** For a page that is new, or may have missed an update. */
  startOver(): void {
    this.sent = [];
    this.isDrawing = false;
    this.changed();
  }

  changed(): void {
    this.isStale = true;
    this.sendSoon();
  }

  wasDrawn(): void {
    this.isDrawing = false;
    this.sendSoon();
  }

  private sendSoon(): void {
    if (!this.isStale || this.isDrawing) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.send();
    }, PAUSE_MS);
  }

  private send(): void {
    const state = this.current();
    if (!this.panel.visible) return;
    const { shown } = state;
    const [all, before] = [shown?.plan.tasks ?? [], this.sent];
    this.sent = all.map((task) => JSON.stringify(task));
    const without = { tasks: [], lenses: [] };
    const update: PanelUpdate = {
      state: { ...state, shown: shown && { ...shown, plan: { ...shown.plan, ...without } } },
      tasks: all.map((task, index) => (this.sent[index] === before[index] ? null : task)),
    };
    this.isStale = false;
    this.isDrawing = true;
    void this.panel.webview.postMessage(update);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listener.dispose();
  }
}
