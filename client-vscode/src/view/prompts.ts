import type * as vscode from "vscode";
import { actionFor } from "../actions/lookup";
import type { ActionRunner } from "../actions/runner";
import type { PlanState, PromptState } from "../protocol";
import type { PlanStore } from "../store";
import type { VisibleNeeds } from "./visibleNeeds";
import { notify } from "./notify";

/** Shows each prompt once. One that was dismissed stays within reach through the status bar. */
export function announcePrompts(
  store: PlanStore,
  runner: ActionRunner,
  visibleNeeds: VisibleNeeds,
): vscode.Disposable {
  const announced = new Set<string>();

  function announce(plan: PlanState, prompt: PromptState): void {
    const isOpen = () =>
      store.plans.some(
        ({ uri, prompts }) => uri === plan.uri && prompts.some(({ key }) => key === prompt.key),
      );
    const buttons = prompt.actions.map((action) => ({
      title: action.title,
      // A notification cannot be withdrawn, and an old Approve must not answer a newer gate.
      run: async () => {
        if (isOpen()) await runner.run(action);
        else notify("info", "That no longer waits for you. The status bar shows the run as it is.");
      },
    }));
    // For the same reason there is none where a view that keeps up to date says it already.
    if (!visibleNeeds.areShownFor(plan.file)) {
      notify(plan.run?.tone === "failed" ? "error" : "warning", prompt.message, buttons);
    }
    const changes = prompt.diffFirst && actionFor(prompt, "planrun.diff");
    if (changes) void runner.run(changes);
  }

  return store.onDidChange(() => {
    for (const plan of store.plans) {
      for (const prompt of plan.prompts) {
        const id = JSON.stringify([plan.uri, prompt.key]);
        if (announced.has(id)) continue;
        announced.add(id);
        announce(plan, prompt);
      }
    }
  });
}
