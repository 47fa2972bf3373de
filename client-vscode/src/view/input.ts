import * as vscode from "vscode";
import type { TextPrompt } from "../protocol";
import { breakLinks, plainLabel } from "../text";

/** `draft` is what was typed last time. Undefined if the user pressed Escape. */
export async function askText(
  input: TextPrompt & { draft?: string },
  title?: string,
  token?: vscode.CancellationToken,
): Promise<string | undefined> {
  const end = input.draft?.length ?? 0;
  const text = await vscode.window.showInputBox(
    {
      title,
      prompt: breakLinks(plainLabel(input.prompt)),
      value: input.draft,
      // Selected, it would be lost at the first key.
      valueSelection: [end, end],
      ignoreFocusOut: true,
      validateInput: (value) =>
        input.required && value.trim() === "" ? "Type an answer, or press Escape to cancel." : null,
    },
    token,
  );
  return text?.trim();
}
