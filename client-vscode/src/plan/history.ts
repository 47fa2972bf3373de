/**
 * The user's own changes to a document, for Undo and Redo.
 *
 * VS Code puts every edit on its undo stack and lets it clear the redo stack, so a tick would come
 * between users and their typing. This history passes over the run's marks.
 */

import { ChangeSet, Text } from "@codemirror/state";

const MOST_STEPS = 5000;

export type Direction = "undo" | "redo";
export interface Change {
  from: number;
  to: number;
  insert: string;
}
/** Who made a change: the run, this history, or anybody else. */
export type Author = "run" | "history" | "user";

interface Step {
  /** Takes one change back. */
  changes: ChangeSet;
  keystroke?: Keystroke;
  /** Whether it goes together with the step before it. */
  joins?: boolean;
}

type Keystroke = "letter" | "space" | "line" | "delete";

/** What each may follow within one Undo. As in VS Code, that takes back about a word. */
const FOLLOWS: Record<Keystroke, Keystroke[]> = {
  letter: ["letter", "space", "line"],
  space: ["space"],
  line: [],
  delete: ["delete"],
};

export class History {
  /** Whether a mark has been made. Until then, the editor's own Undo and Redo are right. */
  hasMarks = false;
  /** Where the last Undo or Redo leaves the cursor, unless the text has changed since. */
  cursor: number | undefined;
  private shown: Text;
  /** The changes that the editor has yet to make, and the text that they lead to. */
  private pending: ChangeSet[] = [];
  private text: Text;
  private mark: ChangeSet | undefined;
  private readonly steps: Record<Direction, Step[]> = { undo: [], redo: [] };

  constructor(text: string) {
    this.shown = this.text = Text.of(text.split("\n"));
  }

  get editorText(): string {
    return this.shown.toString();
  }

  /** Announces a mark that is about to be made, and gives the text that it leads to. */
  expect(mark: readonly Change[]): string {
    this.mark = this.changeSet(mark);
    return this.mark.apply(this.shown).toString();
  }

  /** Takes a change that the editor has made. `direction` says that its own history made it. */
  changed(made: readonly Change[], direction?: Direction): Author {
    const [before, mark] = [this.shown, this.mark];
    let changes = this.changeSet(made);
    [this.shown, this.mark] = [changes.apply(before), undefined];
    const is = (wanted: ChangeSet | undefined) => !direction && wanted?.apply(before).eq(this.shown);
    if (is(this.pending[0])) {
      this.pending.shift();
      return "history";
    }
    if (direction && this.hasMarks) {
      // It came by the menu or another key, and may have taken a mark. The wish is what counts.
      this.pending.unshift(changes.invert(before));
      this.travel(direction);
      return "history";
    }
    const isMark = mark && is(mark);
    // A mark that came by way of the file is reported as whole lines.
    if (isMark) changes = mark;
    this.pending = this.pending.map((later) => {
      const moved = later.map(changes);
      changes = changes.map(later, true);
      return moved;
    });
    if (isMark) this.passOver(changes);
    else if (direction) this.follow(changes, direction);
    else this.record(changes);
    [this.text, this.cursor] = [changes.apply(this.text), undefined];
    return isMark ? "run" : direction ? "history" : "user";
  }

  /** Undoes or redoes the user's next change. The editor has to make what is then `owed`. */
  travel(direction: Direction): void {
    const changes = this.take(direction, (step) => !step.joins);
    if (!changes) return;
    this.pending.push(changes);
    this.text = changes.apply(this.text);
    changes.iterChangedRanges((_from, _to, _start, end) => (this.cursor = end));
  }

  /** What the editor has to make of its text now. Ask again until nothing is left. */
  owed(): Change[] {
    if (this.shown.eq(this.text)) this.pending = [];
    if (this.pending.length === 0) return [];
    const all = this.pending.reduce((first, next) => first.compose(next));
    this.pending = [all];
    const owed: Change[] = [];
    all.iterChanges((from, to, _start, _end, text) => owed.push({ from, to, insert: text.toString() }));
    return owed;
  }

  /** What is typed next is undone apart from what was typed so far. */
  endStep(): void {
    const last = this.steps.undo.at(-1);
    if (last) last.keystroke = undefined;
  }

  private changeSet(changes: readonly Change[]): ChangeSet {
    // A carriage return stays a character, so that offsets are the editor's.
    return ChangeSet.of(changes, this.shown.length, "\n");
  }

  private record(changes: ChangeSet): void {
    const [last, keystroke] = [this.steps.undo.at(-1), keystrokeOf(changes)];
    const follows = keystroke && last?.keystroke && FOLLOWS[keystroke].includes(last.keystroke);
    const joins = follows && touch(last.changes, changes);
    this.steps.undo.push({ changes: changes.invert(this.text), keystroke, joins });
    this.steps.undo.splice(0, this.steps.undo.length - MOST_STEPS);
    this.steps.redo = [];
  }

  /** Keeps in step with the editor's own history, which groups keystrokes in its own way. */
  private follow(changes: ChangeSet, direction: Direction): void {
    const reached = changes.apply(this.text);
    if (this.take(direction, (_step, text) => text.eq(reached))) return;
    // It went back further than this history does.
    this.steps[direction] = [];
    this.steps[opposite(direction)].push({ changes: changes.invert(this.text) });
  }

  /** Moves the steps up to the one that `isLast` to the other stack, and gives their changes. */
  private take(
    direction: Direction,
    isLast: (step: Step, text: Text) => boolean,
  ): ChangeSet | undefined {
    const steps = this.steps[direction];
    let [changes, text] = [ChangeSet.empty(this.text.length), this.text];
    for (let step = steps.pop(); step; step = steps.pop()) {
      [changes, text] = [changes.compose(step.changes), step.changes.apply(text)];
      if (!isLast(step, text)) continue;
      this.endStep();
      this.steps[opposite(direction)].push({ changes: changes.invert(this.text) });
      return changes;
    }
    return undefined;
  }

  private passOver(mark: ChangeSet): void {
    this.hasMarks = true;
    for (const steps of Object.values(this.steps)) {
      let [changes, text] = [mark, this.text];
      for (const step of steps.toReversed()) {
        const own = step.changes;
        if (touch(own, changes)) {
          // Undoing a pasted task would leave its tick behind as a stray letter. So the mark goes
          // with the step, and the server makes it again if it still has a place.
          step.changes = changes.invert(text).compose(own);
          break;
        }
        step.changes = own.map(changes);
        [changes, text] = [changes.map(own, true), own.apply(text)];
      }
    }
  }
}

function opposite(direction: Direction): Direction {
  return direction === "undo" ? "redo" : "undo";
}

/** Whether two changes of the same text overlap or meet. */
function touch(one: ChangeSet, other: ChangeSet): boolean {
  let found = false;
  other.iterChangedRanges((from, to) => (found ||= one.touchesRange(from, to) !== false));
  return found;
}

function keystrokeOf(changes: ChangeSet): Keystroke | undefined {
  let keystroke: Keystroke | undefined;
  changes.iterChanges((from, to, _start, _end, inserted) => {
    const text = inserted.toString();
    if (text === "") keystroke = to - from === 1 ? "delete" : undefined;
    else if (/^\r?\n[ \t]*$/.test(text)) keystroke = "line";
    else if (text === " ") keystroke = "space";
    else keystroke = /^.$/u.test(text) ? "letter" : undefined;
  });
  return keystroke;
}
