import * as vscode from "vscode";
import type { ActionRunner } from "../actions/runner";
import type { PlanStore } from "../store";
import { plainLabel } from "../text";
import { askText } from "../view/input";

/** About as many characters as a row of the picker shows, ending at a word's end. */
const A_ROW = /\S.{0,77}(?=\s|$)|\S+/g;

interface Item extends vscode.QuickPickItem {
  reply?: string;
}

/** Reply shows the worker's question, and takes one of its options or any text. */
export function registerReplies(store: PlanStore, runner: ActionRunner): void {
  runner.askWith("planrun.reply", (input, { subject, task: id }) => {
    const task = store.plans
      .flatMap(({ tasks, fixes }) => [...tasks, ...fixes])
      .find((each) => each.id === id && each.actions.some((a) => a.arguments[0].subject === subject));
    if (!task?.question) return askText(input);
    const options = task.actions.flatMap(({ command, arguments: [{ text }] }) =>
      command === "planrun.reply" && text ? [text] : [],
    );
    const title = `Task ${task.id} has a question`;
    if (options.length === 0) return askText({ ...input, prompt: task.question }, title);
    return choose(title, task.question, options, input.draft);
  });
}

async function choose(
  title: string,
  question: string,
  options: string[],
  draft = "",
): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  const offered = options.map((reply) => ({ label: plainLabel(reply), reply, alwaysShow: true }));
  // The title and each item hold one line, so a longer question goes below the options.
  const rows = question.match(A_ROW) ?? [];
  const isShort = rows.length === 1;
  const asked = (isShort ? [] : rows).map((row) => ({
    label: "",
    description: plainLabel(row),
    alwaysShow: true,
  }));
  const list = () => {
    const reply = picker.value.trim();
    const own = { label: plainLabel(reply), description: "Your own reply", reply, alwaysShow: true };
    picker.items = [...(reply ? [own] : []), ...offered, ...asked];
  };
  Object.assign(picker, { title: isShort ? question : title, value: draft, ignoreFocusOut: true });
  picker.placeholder = "Choose an option, or type your own reply";
  picker.onDidChangeValue(list);
  list();
  try {
    return await new Promise((resolve) => {
      picker.onDidAccept(() => {
        const reply = picker.selectedItems[0]?.reply;
        if (reply) resolve(reply);
      });
      picker.onDidHide(() => resolve(undefined));
      picker.show();
    });
  } finally {
    picker.dispose();
  }
}
