/**
 * Draws at the window's own pace. Nothing holds back what an extension sends it, so on a busy
 * machine a queue of old pictures would build up, and each new one would restart VS Code's timers.
 */

import { setImmediate, setTimeout } from "node:timers/promises";
import * as vscode from "vscode";

/** Resolves once the window has taken all that was sent to it so far. */
export async function windowCaughtUp(): Promise<void> {
  await vscode.commands.executeCommand("noop");
}

/** Resolves once a timer of that length, started in the window by what was sent, has had its turn. */
export async function windowWaited(ms: number): Promise<void> {
  await windowCaughtUp();
  await setTimeout(ms);
  await windowCaughtUp();
}

/** Gives a function that asks for a draw. Draws never overlap, and those asked for meanwhile are one. */
export function paced(draw: () => Promise<void>): () => void {
  let [wanted, drawing] = [false, false];
  async function drain(): Promise<void> {
    drawing = true;
    try {
      while (wanted) {
        // Messages that arrive together are drawn together.
        await setImmediate();
        wanted = false;
        await draw();
      }
    } finally {
      drawing = false;
    }
  }
  return () => {
    wanted = true;
    // It fails only when the window is closing.
    if (!drawing) drain().catch(() => undefined);
  };
}
