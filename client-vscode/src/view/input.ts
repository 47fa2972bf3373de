import * as vscode from "vscode";
import type { TextPrompt } from "../protocol";
import { breakLinks, plainLabel } from "../text";

/** Undefined if the user pressed Escape. */
export async function askText(
  input: TextPrompt,
  title?: string,
  token?: vscode.CancellationToken,
): Promise<string | undefined> {
  const text = await vscode.window.showInputBox(
    {
      title,
      prompt: breakLinks(plainLabel(input.prompt)),
      ignoreFocusOut: true,
      validateInput: (value) =>
        input.required && value.trim() === "" ? "Type an answer, or press Escape to cancel." : null,
    },
    token,
  );
  return text?.trim();
}
