/**
 * Lenses, from the same state as every other view.
 *
 * VS Code asks for the lenses once nothing has changed for a moment, and after another such moment
 * for the text of those in view. An edit or a refresh starts both over, so each waits its turn.
 */

import { EventEmitter, once } from "node:events";
import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import { paced, windowCaughtUp, windowWaited } from "../pace";
import { documentAt, editorOf } from "../plan/documents";
import { positionsHold } from "../plan/positions";
import type { Lens } from "../protocol";
import type { PlanStore } from "../store";
import { escapeIcons } from "../text";
import type { StableCommands } from "./stableCommands";

/** A little over the longest that VS Code waits. */
const MOMENT_MS = 600;
const MOST_TRIES = 3;

class PlanLens extends vscode.CodeLens {
  constructor(
    readonly document: vscode.TextDocument,
    readonly row: Lens[],
    readonly lens: Lens,
  ) {
    super(new vscode.Range(lens.line - 1, 0, lens.line - 1, 0));
  }
}

export class Lenses implements vscode.CodeLensProvider<PlanLens>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly asked = new EventEmitter<{ provide: []; resolve: [] }>().setMaxListeners(0);
  private readonly provided = new WeakMap<vscode.TextDocument, string>();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly store: PlanStore,
    private readonly runner: ActionRunner,
    private readonly stable: StableCommands,
  ) {
    const refresh = paced(async () => {
      // VS Code drops a refresh if the editor loses the focus meanwhile.
      for (let tries = 0; tries < MOST_TRIES && this.areBehind(); tries++) {
        this.changed.fire();
        await this.drawn();
      }
    });
    this.listeners = vscode.Disposable.from(
      this.changed,
      store.onDidChange(refresh),
      vscode.window.onDidChangeVisibleTextEditors(refresh),
      vscode.languages.registerCodeLensProvider({ scheme: "file", language: "markdown" }, this),
    );
  }

  async provideCodeLenses(
    document: vscode.TextDocument,
    token: vscode.CancellationToken,
  ): Promise<PlanLens[]> {
    let lenses = this.lensesOf(document);
    // After typing, the old lenses stay until the server has seen the new text.
    while (!lenses && !token.isCancellationRequested) {
      await this.nextState(token);
      lenses = this.lensesOf(document);
    }
    if (!lenses) return [];
    this.provided.set(document, JSON.stringify(lenses));
    this.asked.emit("provide");
    const rows = new Map<number, Lens[]>();
    return lenses.map((lens) => {
      const row = rows.get(lens.line) ?? [];
      rows.set(lens.line, row);
      row.push(lens);
      return new PlanLens(document, row, lens);
    });
  }

  resolveCodeLens(shown: PlanLens): PlanLens {
    const { document, row, lens } = shown;
    const fresh = this.lensesOf(document)?.filter(({ line }) => line === lens.line);
    // How many a line has is settled by now, and is put right the next time.
    const gone: Lens = { line: lens.line, title: "…" };
    const { title, command, argument } = fresh?.length ? (fresh[row.indexOf(lens)] ?? gone) : lens;
    const id =
      command &&
      this.stable.commandFor(command, { ...argument, uri: document.uri.toString() }, (whole) =>
        this.runner.execute(command, whole, undefined, true),
      );
    shown.command = { title: escapeIcons(title), command: id ?? "" };
    this.asked.emit("resolve");
    return shown;
  }

  /** Call it as a document is edited. It resolves once the next edit would not put its lenses off. */
  async drawnAfterEdit(uri: string): Promise<void> {
    if (editorOf(documentAt(uri))) await this.drawn();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** Resolves once VS Code has drawn the lenses after a change, or has shown that it will not. */
  private async drawn(): Promise<void> {
    if ((await this.isAskedTo("provide")) && (await this.isAskedTo("resolve"))) {
      await windowCaughtUp();
    }
  }

  /** Undefined while the server's lines are those of an older text. */
  private lensesOf(document: vscode.TextDocument): Lens[] | undefined {
    const plan = this.store.planOf(document);
    if (!plan) return [];
    return positionsHold(plan, document) ? plan.lenses : undefined;
  }

  private areBehind(): boolean {
    return vscode.window.visibleTextEditors.some(({ document }) => {
      const lenses = this.lensesOf(document);
      return lenses && JSON.stringify(lenses) !== (this.provided.get(document) ?? "[]");
    });
  }

  private async isAskedTo(step: "provide" | "resolve"): Promise<boolean> {
    const stop = new AbortController();
    try {
      return await Promise.race([
        once(this.asked, step, { signal: stop.signal }).then(() => true),
        windowWaited(MOMENT_MS).then(() => false),
      ]);
    } finally {
      stop.abort();
    }
  }

  private nextState(token: vscode.CancellationToken): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        listeners.dispose();
        resolve();
      };
      const listeners = vscode.Disposable.from(
        this.store.onDidChange(finish),
        token.onCancellationRequested(finish),
      );
    });
  }
}
