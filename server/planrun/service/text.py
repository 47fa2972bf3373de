"""Keeps text from plans, commands and agents harmless wherever it is shown."""

import re

from planrun.engine.messages.values import Spend
from planrun.errors import PlanrunError

MAX_TEXT = 2000
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Without escape sequences, control characters or overrides of the writing direction."""
    return _UNSAFE.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n"))


def one_line(text: str, width: int = 160) -> str:
    line = " ".join(plain(text).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def given_line(text: str, what: str) -> str:
    """An agent's text for its board or checklist. One that is too long is refused, not cut."""
    if len(text) > MAX_TEXT:
        raise PlanrunError(f"{what} is over the limit of {MAX_TEXT:,} characters. Shorten it.")
    return one_line(text, MAX_TEXT)


def last_lines(text: str, count: int) -> str:
    return "\n".join(plain(text).strip().splitlines()[-count:])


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
