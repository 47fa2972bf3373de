"""Statuses in words or signs, such as `In Progress` or `✅`, which stand for a box."""

import re
from typing import Literal, NamedTuple

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.model import Box, Edit, Span

State = Literal["done", "open", "cancelled"]

CANCELLED = (
    r"cancell?ed|dropped|skipped|deferred|won['’]?t[ -]?(?:do|fix)|obsolete|superseded|abandoned"
    r"|not needed|no longer needed"
)
_SIGNS = {"done": "✅✔✓☑", "open": "🟢⬜☐⏳🔄🚧🔲🟡🔴❌⚪📋", "cancelled": "⏭🚫⛔"}
_WORDS = {
    "done": "done|completed?|finished|fixed|implemented|merged|shipped|resolved|closed"
    "|完了|已完成|完成|완료|hecho|completad[oa]|concluíd[oa]|terminée?|erledigt|готово|выполнено",
    "open": "pending|to[ -]?do|not[ _-]started|in[ _-]progress|wip|open|planned|ready"
    "|(?:in )?review|未着手|進行中|待办|进行中|未开始|pendiente|pendente|à faire|offen",
    "cancelled": f"{CANCELLED}|rejected|n/a|blocked|on hold",
}
_SIGN = f"[{''.join(_SIGNS.values())}]\ufe0f?"
_WORD = "|".join(f"(?P<{state}>{words})" for state, words in _WORDS.items())
STATUS = rf"(?=\S)(?:(?P<sign>{_SIGN}) ?)?(?:(?:{_WORD})(?![^\W_])(?: ?{_SIGN})?)?(?<=\S)"
"""A word, a sign or both. `status_in` takes a match of a pattern that holds this as `status`."""
_LEADING = late_regex(rf"[ \t*_`\"']*+(?P<status>{STATUS})[ *_`\"']*+(?P<rest>.*)", re.IGNORECASE)
_REMARK = late_regex(r"$|[(\[.—–-]|\d")
_BUT = late_regex(
    r"\b(?:except|but|only|part\w++|still|pending|remain\w*+|not|or|unless)\b|%", re.I
)
WAS = "(was: "
"""Leads the words that a cell held before a tick, so that they are not lost."""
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


def status_at(
    document: Document, line: int, start: int, end: int | None = None, *, any_remark: bool = False
) -> Status | None:
    """The status that a value opens with, as in `Done (see the notes)`. None for other words."""
    text = document.lines[line]
    found = _LEADING.match(text, start, len(text) if end is None else end)
    status, rest = status_in(document, line, found), found["rest"] if found else ""
    is_qualified = status and status.state == "done" and _BUT.search(rest.partition(WAS)[0])
    return status if not is_qualified and (any_remark or _REMARK.match(rest)) else None


def any_status(document: Document, line: int, start: int, end: int | None = None) -> Status:
    """For a place that holds nothing but a status: all but done and cancelled is open."""
    value = document.lines[line][start:end]
    text = value.strip(" \t\"'")
    column = start + value.find(text)
    own = Status(document.span(line, column, column + len(text)), "open", text)
    known = status_at(document, line, start, end, any_remark=True)
    is_all = known and known.text == text.strip("*_`")
    return known if known and (is_all or known.state != "open") else own


def without_status(document: Document, box: Box) -> str:
    """The status's line, in a form that a tick leaves as it is."""
    line, shift = document.lines[box.span.line], document.span(box.span.line).column
    opened = "open" if box.is_status else "[ ]"
    return line[: box.span.column - shift] + opened + line[box.span.end_column - shift :]
