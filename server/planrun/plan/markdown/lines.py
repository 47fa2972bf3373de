"""Lines as editors count them: `str.splitlines` also breaks at form feeds, U+2028 and more."""

import re

from planrun.plan.late_regex import late_regex

BOM = "\ufeff"

_LINE = late_regex(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")


def split_lines(text: str) -> list[str]:
    """The lines of `text` with their ends, which are CR, LF or CRLF."""
    lines = text.splitlines(keepends=True)
    # Much quicker, and right unless it has also split at some other character.
    ends = text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
    return lines if len(lines) == ends + (text[-1:] not in "\r\n") else _LINE.findall(text)


def bare_lines(text: str) -> list[str]:
    """The same lines without their ends, but one empty line for an empty text."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n")


def without_end(line: str) -> str:
    return line.rstrip("\r\n")


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def first_line_end(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def is_crlf(text: str) -> bool:
    """Whether it has line breaks, and all of them are CRLF."""
    return text.count("\r\n") == text.count("\n") > 0
