import assert from "node:assert/strict";
import { test } from "node:test";
import {
  breakLinks,
  escapeIcons,
  escapeMarkdown,
  fitsADialog,
  lastLines,
  noticeText,
  oneLine,
} from "../src/text";

test("icons are escaped, also behind a backslash of the text's own", () => {
  assert.equal(escapeIcons("$(bug) $(sync~spin)"), "\\$(bug) \\$(sync~spin)");
  assert.equal(escapeIcons("\\$(pwd)"), "\\\\$(pwd)");
});

test("what is not an icon gains no backslash", () => {
  assert.equal(escapeIcons("$(git rev-parse HEAD) $() $(~)"), "$(git rev-parse HEAD) $() $(~)");
});

test("a link reads the same but is no link", () => {
  const text = "[a](command:x) [b](https://example.com)";
  assert.ok(!breakLinks(text).includes("]("));
  assert.equal(breakLinks(text).replaceAll("\u200b", ""), text);
});

test("Markdown and HTML are escaped, and the layout is kept", () => {
  assert.equal(escapeMarkdown("[a](command:x) <b>"), "\\[a\\]\\(command\\:x\\) \\<b\\>");
  assert.equal(escapeMarkdown("a\r\n  b"), "a  \n\u00a0\u00a0b");
});

test("a long line is cut between characters", () => {
  assert.equal(oneLine(" a\n b "), "a b");
  assert.equal(oneLine("🙂🙂🙂🙂", 3), "🙂🙂…");
});

test("the last lines leave out blank ones", () => {
  assert.deepEqual(lastLines("a\nb\r\n \nc\n", 2), ["b", "c"]);
});

test("no text becomes a notice's link, and a long one leaves room for the links", () => {
  const links = [{ title: "Approve", command: "a" }];
  const found = (message: string) => noticeText(message, links).match(/\[[^\]]+\]\(command:.*?\)/g);
  for (const message of ["test [ -e x", "[go](command:b)", "$(x) ".repeat(400)]) {
    assert.deepEqual(found(message), ["[Approve](command:a)"]);
    assert.ok(noticeText(message, links).length < 1000);
  }
});

test("a dialog gets no command that it would cut or whose spaces it would drop", () => {
  assert.ok(fitsADialog("# list files\ntouch x"));
  for (const command of ["if a:\n b()", "echo 'a  b'", "a\tb", "a\n".repeat(12), "a".repeat(601)]) {
    assert.ok(!fitsADialog(command), command);
  }
});
