import * as vscode from "vscode";
import { actionFor } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import { documentAt, onDidChangeActiveTab } from "../plan/documents";
import { lastMove } from "../plan/positions";
import type { PlanState, PromptState } from "../protocol";
import { addressInFront } from "../records/sides";
import type { PlanStore } from "../store";
import { oneLine } from "../text";
import { showNotice } from "./notice";
import type { VisibleNeeds } from "./visibleNeeds";

/** Longer than autosave takes to hand a half-typed line to the run. */
const TYPING_PAUSE_MS = 3000;
const LOOK_AGAIN_MS = 500;

/**
 * Shows each prompt once, for as long as it holds. One that was dismissed stays within reach
 * through the status bar.
 */
export function announcePrompts(
  store: PlanStore,
  runner: ActionRunner,
  visibleNeeds: VisibleNeeds,
): vscode.Disposable {
  const announced = new Set<string>();
  const notices = new Map<string, vscode.Disposable>();
  let later: NodeJS.Timeout | undefined;

  function announce(id: string, plan: PlanState, prompt: PromptState): void {
    announced.add(id);
    const links = prompt.actions.map((each) => ({ title: each.title, run: () => runner.run(each) }));
    // There is none where a view says it already.
    if (!visibleNeeds.areShownFor(plan.file)) {
      notices.set(id, showNotice(`${oneLine(plan.title, 40)}: ${prompt.message}`, links));
    }
    const changes = prompt.diffFirst && actionFor(prompt, "planrun.diff");
    if (changes) void runner.run(changes);
  }

  function withdraw(id: string): void {
    notices.get(id)?.dispose();
    notices.delete(id);
  }

  function lookAgain(): void {
    clearTimeout(later);
    later = setTimeout(update, LOOK_AGAIN_MS);
  }

  function update(): void {
    const open = new Set<string>();
    for (const plan of store.plans) {
      const document = documentAt(plan.uri);
      const isTyping = document && performance.now() - lastMove(document).atMs < TYPING_PAUSE_MS;
      const isInFront = store.activePlan === plan || addressInFront()?.uri === plan.uri;
      for (const prompt of plan.prompts) {
        const id = JSON.stringify([plan.file, prompt.key]);
        open.add(id);
        // It would cover the buttons of a view that has come on screen since.
        if (notices.has(id) && visibleNeeds.areShownFor(plan.file)) withdraw(id);
        // The plan or diff shows what the user has raised. It is news only to one who leaves it so.
        if (announced.has(id) || (prompt.fromEdit && isInFront)) continue;
        if (isTyping) lookAgain();
        else announce(id, plan, prompt);
      }
    }
    for (const id of notices.keys()) {
      if (open.has(id)) continue;
      withdraw(id);
      // It may be back, as when the server restarts.
      announced.delete(id);
    }
    if (notices.size > 0) lookAgain();
  }

  return vscode.Disposable.from(store.onDidChange(update), onDidChangeActiveTab(update), {
    dispose: () => clearTimeout(later),
  });
}
