import assert from "node:assert/strict";
import { test } from "node:test";
import { type Change, type Direction, History } from "../src/plan/history";

/** A text, and the history that is told of its changes. */
class Editor {
  readonly history: History;

  constructor(public text: string) {
    this.history = new History(text);
  }

  make(changes: Change[], direction?: Direction): string {
    for (const { from, to, insert } of changes.toReversed()) {
      this.text = this.text.slice(0, from) + insert + this.text.slice(to);
    }
    return this.history.changed(changes, direction);
  }

  change(old: string, insert: string): Change[] {
    assert.ok(this.text.includes(old));
    return [{ from: this.text.indexOf(old), to: this.text.indexOf(old) + old.length, insert }];
  }

  type(after: string, keys: string): void {
    let at = this.text.indexOf(after) + after.length;
    for (const insert of keys) this.make([{ from: at, to: at++, insert }]);
  }

  tick(): void {
    const at = this.text.indexOf("[ ]") + 1;
    const changes = [{ from: at, to: at + 1, insert: "x" }];
    this.history.expect(changes);
    assert.equal(this.make(changes), "run");
  }

  catchUp(): string {
    const owed = this.history.owed();
    if (owed.length > 0) assert.equal(this.make(owed), "history");
    return this.text;
  }

  press(direction: Direction): string {
    this.history.travel(direction);
    return this.catchUp();
  }
}

test("undo and redo pass over ticks, a word at a time", () => {
  const editor = new Editor("Notes:\r\n- [ ] a\r\n- [ ] b\r\n");
  editor.type("Notes:", " one tw");
  editor.tick();
  editor.type(" tw", "o");
  assert.equal(editor.press("undo"), "Notes: one\r\n- [x] a\r\n- [ ] b\r\n");
  editor.tick();
  assert.equal(editor.press("undo"), "Notes:\r\n- [x] a\r\n- [x] b\r\n");
  assert.equal(editor.press("undo"), "Notes:\r\n- [x] a\r\n- [x] b\r\n");
  editor.press("redo");
  assert.equal(editor.press("redo"), "Notes: one two\r\n- [x] a\r\n- [x] b\r\n");
  assert.equal(editor.history.cursor, "Notes: one two".length);
});

test("what the editor undid by itself can be redone after a tick", () => {
  const editor = new Editor("Notes:\n- [ ] a\n");
  editor.type("Notes:", "abcd");
  editor.make(editor.change("cd", ""), "undo");
  editor.tick();
  assert.equal(editor.press("redo"), "Notes:abcd\n- [x] a\n");
  editor.press("undo");
  assert.equal(editor.press("undo"), "Notes:\n- [x] a\n");
});

test("the editor's own undo of a tick becomes an undo of the typing", () => {
  const editor = new Editor("Notes:\n- [ ] a\n");
  editor.type("Notes:", "typo");
  editor.tick();
  editor.make(editor.change("x", " "), "undo");
  assert.equal(editor.catchUp(), "Notes:\n- [x] a\n");
});

test("typing that overtakes an undo is kept", () => {
  const editor = new Editor("Notes:\n- [ ] a\n");
  editor.type("Notes:", "typo");
  editor.tick();
  editor.history.travel("undo");
  assert.notDeepEqual(editor.history.owed(), []);
  editor.type("typo", "word");
  assert.equal(editor.catchUp(), "Notes:word\n- [x] a\n");
  assert.equal(editor.press("undo"), "Notes:\n- [x] a\n");
});

test("undoing a pasted task leaves no letter of its tick behind", () => {
  const editor = new Editor("Notes:\n");
  editor.type("Notes:", "word");
  editor.make([{ from: editor.text.length, to: editor.text.length, insert: "- [ ] a\n" }]);
  editor.tick();
  assert.equal(editor.press("undo"), "Notes:word\n");
  assert.equal(editor.press("undo"), "Notes:\n");
  editor.press("redo");
  assert.equal(editor.press("redo"), "Notes:word\n- [x] a\n");
});
