import * as vscode from "vscode";
import type { PlanState } from "../protocol";

interface Move {
  version: number;
  atMs: number;
}

const moves = new WeakMap<vscode.TextDocument, Move>();

/** Notes each edit that moves text. A tick moves none, so it outdates no line or column. */
export function watchPositions(): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    const movesText = contentChanges.some(
      ({ range, rangeLength, text }) =>
        rangeLength !== text.length || !range.isSingleLine || text.includes("\n"),
    );
    if (movesText) moves.set(document, { version: document.version, atMs: performance.now() });
  });
}

export function lastMove(document: vscode.TextDocument): Move {
  return moves.get(document) ?? { version: 0, atMs: -Infinity };
}

/** Whether the plan's lines and columns are right for the document as it is now. */
export function positionsHold({ version }: PlanState, document: vscode.TextDocument): boolean {
  return version !== null && lastMove(document).version <= version && version <= document.version;
}
