import * as vscode from "vscode";
import type { AskAnswer, AskChoice, AskParams, AskQuestion, AskResult } from "../protocol";
import { lastLines, oneLine, plainLabel } from "../text";
import { askText } from "./input";

const DETAIL_LINES = 6;
/** About as many characters as a row of the picker shows, ending at a word's end. */
const A_ROW = /\S.{0,77}(?=\s|$)|\S+/g;

interface Item extends vscode.QuickPickItem {
  choice?: AskChoice;
}

/** Asks the questions at the start of a run one after another. Null if the user puts them off. */
export async function askQuestions(
  { title, questions }: AskParams,
  log: vscode.LogOutputChannel,
  token: vscode.CancellationToken,
): Promise<AskResult | null> {
  for (const { message, detail } of questions) {
    if (detail || rowsOf(message).length > 1) log.info(`${message}\n${detail}`);
  }
  const answers: Record<string, AskAnswer> = {};
  let index = 0;
  for (let question = questions[0]; question; question = questions[index]) {
    if (token.isCancellationRequested) return null;
    const picker = vscode.window.createQuickPick<Item>();
    picker.title = oneLine(title);
    if (questions.length > 1) {
      picker.step = index + 1;
      picker.totalSteps = questions.length;
    }
    if (index > 0) picker.buttons = [vscode.QuickInputButtons.Back];

    const choice = await choose(picker, question, log, token);
    if (choice === undefined) return null;
    if (choice === "back") {
      index--;
      continue;
    }
    const answer: AskAnswer = { choice: choice.id };
    if (choice.input) {
      answer.text = await askText(choice.input, oneLine(title), token);
      if (answer.text === undefined) return null;
    }
    answers[question.id] = answer;
    index++;
  }
  return { answers };
}

async function choose(
  picker: vscode.QuickPick<Item>,
  question: AskQuestion,
  log: vscode.LogOutputChannel,
  token: vscode.CancellationToken,
): Promise<AskChoice | "back" | undefined> {
  picker.placeholder = rowsOf(question.message)[0];
  picker.ignoreFocusOut = true;
  picker.items = itemsOf(question);
  const cancellation = token.onCancellationRequested(() => picker.hide());
  try {
    return await new Promise((resolve) => {
      picker.onDidAccept(() => {
        const [item] = picker.selectedItems;
        if (item?.choice) resolve(item.choice);
        else if (item) log.show(true);
      });
      picker.onDidTriggerButton(() => resolve("back"));
      picker.onDidHide(() => resolve(undefined));
      picker.show();
    });
  } finally {
    cancellation.dispose();
    picker.dispose();
  }
}

/** The first sentence, and then the others, which give a cause and its mend. */
function rowsOf(message: string): string[] {
  const [first = "", ...rest] = message.replace(/\s+/g, " ").split(/(?<=\.) (?=[A-Z`a-z])/);
  return [first, ...(rest.join(" ").match(A_ROW) ?? [])];
}

/** An item holds one line, so each line of the text is an item. Choosing one shows it all. */
function itemsOf({ message, choices, detail }: AskQuestion): Item[] {
  const items: Item[] = choices.map((choice) => ({ label: plainLabel(choice.title), choice }));
  const lines = lastLines(detail, DETAIL_LINES);
  const more = rowsOf(message).slice(1);
  if (lines.length + more.length === 0) return items;
  return [
    ...items,
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    ...more.map((row) => ({ label: plainLabel(row) })),
    ...lines.map((line) => ({ label: "", description: plainLabel(line) })),
    { label: "$(output) Show the full details" },
  ];
}
