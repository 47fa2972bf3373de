"""Keeps text from plans, commands and agents harmless wherever it is shown."""

import re

from planrun.engine.messages.values import Spend
from planrun.errors import PlanrunError

MAX_TEXT = 2000
LENS_WIDTH = 70
"""How much of a task's detail its lens shows."""
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_PLAIN_ASCII = re.compile(r"[^\t\n -~]")
# Unicode calls these letters, marks or symbols, and draws nothing for them.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)


def plain(text: str) -> str:
    """Without escape sequences, control characters or overrides of the writing direction."""
    return _UNSAFE.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n"))


def visible(text: str) -> str:
    """For what a person approves: nothing is dropped, and what has no glyph reads `<U+202E>`."""

    def shown(found: re.Match[str]) -> str:
        is_drawn = found[0].isprintable() and not _BLANK.match(found[0])
        return found[0] if is_drawn else f"<U+{ord(found[0]):04X}>"

    return _NOT_PLAIN_ASCII.sub(shown, text)


def with_breaks_marked(text: str) -> str:
    """As `visible`, and its line breaks still show in a view that joins the lines."""
    return visible(text).replace("⏎", "<U+23CE>").replace("\n", "⏎\n")


def one_line(text: str, width: int = 160) -> str:
    line = " ".join(plain(text).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def given_line(text: str, what: str) -> str:
    """An agent's text for its board or checklist. One that is too long is refused, not cut."""
    if len(text) > MAX_TEXT:
        raise PlanrunError(f"{what} is over the limit of {MAX_TEXT:,} characters. Shorten it.")
    return one_line(text, MAX_TEXT)


def last_lines(text: str, count: int) -> str:
    """The end of an output, below a line that says how much came before it."""
    lines = plain(text).strip().splitlines()
    if len(lines) > count:
        lines[: 1 - count or None] = [f"[{len(lines) - count + 1:,} earlier lines are not shown]"]
    return "\n".join(lines)


def spend(spent: Spend) -> str:
    parts = (
        spent.seconds is not None and duration(spent.seconds),
        spent.tokens is not None and f"{spent.tokens:,} tokens",
        spent.usd is not None and f"${spent.usd:.2f}",
    )
    return ", ".join(part for part in parts if part)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"
