"""Statuses in words or signs, such as `In Progress` or `✅`, which stand for a box."""

import re
from typing import Literal, NamedTuple

from planrun.plan.markdown.document import Document
from planrun.plan.model import Box, Edit, Span

State = Literal["done", "open", "cancelled"]

_SIGNS = {"done": "✅✔✓☑🟢", "open": "⬜☐⏳🔄🚧🔲🟡🔴❌⚪📋", "cancelled": "⏭🚫"}
_WORDS = {
    "done": "done|completed?|finished|implemented|merged|shipped|resolved|closed|完了|已完成|完成"
    "|완료|hecho|completad[oa]|concluíd[oa]|terminée?|erledigt|готово|выполнено",
    "open": "pending|to[ -]?do|not[ _-]started|in[ _-]progress|wip|open|planned|ready|blocked"
    "|(?:in )?review|未着手|進行中|待办|进行中|未开始|pendiente|pendente|à faire|offen",
    "cancelled": "cancell?ed|dropped|skipped|deferred|won'?t[ -]?(?:do|fix)|obsolete|superseded"
    "|abandoned|not needed|no longer needed|n/a",
}
_SIGN = f"[{''.join(_SIGNS.values())}]\ufe0f?"
_WORD = "|".join(f"(?P<{state}>{words})" for state, words in _WORDS.items())
STATUS = rf"(?=\S)(?:(?P<sign>{_SIGN}) ?)?(?:(?:{_WORD})(?![^\W_])(?: ?{_SIGN})?)?(?<=\S)"
"""A word, a sign or both. `status_in` takes a match of a pattern that holds this as `status`."""
_LEADING = re.compile(rf"[ \t*_`\"']*+(?P<status>{STATUS})[ *_`\"']*+(?:$|[(\[,.:—–-]|\d)", re.I)
# What the tools that write these open words write for done.
_DONE_AFTER = {"not started": "complete", "not_started": "complete", "in_progress": "complete"}


class Status(NamedTuple):
    span: Span
    state: State
    text: str

    def box(self, title: str, done: str = "", reopened: str = "") -> Box:
        """`done` and `reopened` are the file's or the tool's own words, if they are known."""
        if self.state == "done":
            done = self.text
        elif self.state == "open":
            reopened = self.text
        words = (done or self._word("✅", "done"), reopened or self._word("⬜", "pending"))
        return Box(self.span, self.state == "done", title, words=words)

    def uncancel(self, reopened: str = "") -> tuple[Edit, ...]:
        edit = Edit(self.span, reopened or self._word("⬜", "pending"))
        return (edit,) if self.state == "cancelled" else ()

    def _word(self, sign: str, word: str) -> str:
        """The sign, the word or both, in the style of this status."""
        letters = re.sub(_SIGN, "", self.text).strip()
        word = _DONE_AFTER.get(letters.lower(), word) if word == "done" else word
        word = word.upper() if letters.isupper() else word if letters.islower() else word.title()
        return sign if not letters else word if letters == self.text else f"{sign} {word}"


def status_in(document: Document, line: int, found: re.Match[str] | None) -> Status | None:
    if found is None or not found["status"]:
        return None
    states: tuple[State, ...] = ("done", "open", "cancelled")
    by_word = (state for state in states if found[state])
    by_sign = (state for state in states if found["status"][0] in _SIGNS[state])
    state = next(by_word, None) or next(by_sign)
    return Status(document.span(line, *found.span("status")), state, found["status"])


def status_at(document: Document, line: int, start: int, end: int | None = None) -> Status | None:
    """The status that a value opens with, as in `Done (see the notes)`. None for other words."""
    text = document.lines[line]
    return status_in(document, line, _LEADING.match(text, start, len(text) if end is None else end))


def any_status(document: Document, line: int, start: int, end: int | None = None) -> Status:
    """For a place that holds nothing but a status: a word of the user's own is open."""
    value = document.lines[line][start:end]
    text = value.strip(" \t\"'")
    column = start + value.find(text)
    own = Status(document.span(line, column, column + len(text)), "open", text)
    return status_at(document, line, start, end) or own


def without_status(document: Document, box: Box) -> str:
    """The status's line, in a form that a tick leaves as it is."""
    line, shift = document.lines[box.span.line], document.span(box.span.line).column
    opened = "open" if box.is_status else "[ ]"
    return line[: box.span.column - shift] + opened + line[box.span.end_column - shift :]
