"""Splits the message of a squash commit into the messages that it was made of.

`git merge --squash` lists them as `git log` does: indented, and newest first. GitHub and GitLab
put `* ` before each subject, and a rebase joins them as they are, both oldest first.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planrun.repo.evidence.trailers import Trailers, single_line

_HEADER = r"^commit {}.*\n(?:\w+: .*\n)+\n"
_ID, _INDENTED = "[0-9a-f]{40,64}", r"(?:(?: {4}.*)?\n)*"
_LOG = re.compile(f"((?:{_HEADER.format(_ID)}{_INDENTED})+)", re.MULTILINE)
_LOG_ENTRY = re.compile(f"{_HEADER.format(f'({_ID})')}({_INDENTED})", re.MULTILINE)
_BULLET = re.compile(r"(?m)(?<=\n\n)\* (?=.+\n\n)")
# An agent's words are always quoted, so they never stand at the start of a line.
_BLOCK = re.compile(r"(?m)^Planrun-Run: .*\n(?:[\w-]+:.*\n| .*\n)*")
# An account stands right above its trailers. A quote further up is from another commit.
_OTHER_QUOTES = re.compile(r"(?m)^> .*\n(?:> .*\n|\n)*(?!> )(?=.)")
_REVERTS = re.compile(rf"(?m)^This reverts commit ({_ID})")
_KIND = re.compile(r"^\w+(?:\([^)]*\))?!?: ")
_ROLLBACK = re.compile(r"(?i)\broll back: (.+)")


class Squashed(NamedTuple):
    """The message of a commit that is now part of another."""

    subject: str
    body: str
    trailers: Trailers
    commit: str
    """The id that it had, if the squash commit says."""


def bare(subject: str) -> str:
    """A subject or a task's title, without what the style of a commit may change."""
    return _KIND.sub("", single_line(subject).casefold()).rstrip(". ")


def are_alike(one: str, other: str) -> bool:
    """Whether two `bare` subjects are the same, as far as either goes before it was cut."""
    return (
        one == other
        or (one.endswith("…") and other.startswith(one[:-1]))
        or (other.endswith("…") and one.startswith(other[:-1]))
    )


def squashed_in(subject: str, body: str, trailers: Trailers) -> list[Squashed]:
    """Newest first, and without those that a later one reverts. Empty for any other commit.

    `trailers` are those that git finds in the whole message.
    """
    text = f"{subject}\n\n{body}\n".replace("\r\n", "\n")
    if "Planrun-Run: " not in body or (trailers.one("run") and _is_one_message(text)):
        return []
    standing, earlier = [], list(_split(text, ""))
    while earlier:
        standing.append(newest := earlier.pop())
        if named := _REVERTS.search(newest.body):
            earlier = _without_reverted(earlier, newest, named[1])
    return standing


def _is_one_message(text: str) -> bool:
    # One bullet may be a list in the message's own body.
    return (
        len(_BLOCK.findall(text)) < 2 and len(_BULLET.findall(text)) < 2 and not _LOG.search(text)
    )


def _split(text: str, commit: str) -> Iterator[Squashed]:
    """Oldest first. What was squashed may have been a squash commit itself."""
    if _is_one_message(text):
        yield _read(text, commit)
        return
    for at, piece in enumerate(_LOG.split(text)):
        if at % 2:
            for own, indented in reversed(_LOG_ENTRY.findall(piece)):
                yield from _split(re.sub("(?m)^ {4}", "", indented), own)
        else:
            for listed in _BULLET.split(piece):
                ends = [block.end() for block in _BLOCK.finditer(listed)]
                spans = zip([0, *ends], [*ends, len(listed)], strict=True)
                yield from (_read(listed[start:end], commit) for start, end in spans)


def _read(message: str, commit: str) -> Squashed:
    subject, _, body = message.lstrip("\n").partition("\n")
    block = _BLOCK.search(body)
    unfolded = re.sub(r"\n +", " ", block[0]) if block else ""
    prose = _OTHER_QUOTES.sub("", body[: block.start()] if block else body)
    return Squashed(subject, prose, Trailers(unfolded), commit)


def _without_reverted(earlier: list[Squashed], revert: Squashed, commit: str) -> list[Squashed]:
    """A forge gives no ids and a rebase changes them, and then only the subject tells."""
    if any(each.commit == commit for each in earlier):
        return [each for each in earlier if each.commit != commit]
    rollback, run = _ROLLBACK.search(revert.subject), revert.trailers.one("run")
    for each in reversed(earlier):
        same_run = each.trailers.one("run") == run
        rolled_back = rollback and same_run and are_alike(bare(each.subject), bare(rollback[1]))
        if rolled_back or revert.subject == f'Revert "{each.subject}"':
            return [other for other in earlier if other is not each]
    return earlier
