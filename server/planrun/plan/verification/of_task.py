"""The checks that a task gives in its own words, and the commands that it could have as checks."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, StatedCheck, Task, TaskSpec
from planrun.plan.verification.commands import split
from planrun.plan.verification.mentions import Mention, mentions_in
from planrun.plan.verification.offers import MOST_OFFERS, check_fix, offer
from planrun.plan.verification.programs import Use

_CUES = (
    *("run", "verif", "valid", "test", "criteria", "accept", "confirm", "check", "automated"),
    *("done", "gates", "ejecut", "executa", "vérif", "运行", "验证", "実行", "検証", "запуст"),
    "провер",
)
_WRITES_RED_TESTS = late_regex(
    r"\b(?:write|add|create)\b.{0,40}?\bfailing\b|(?-i:\bRED\b)(?!.*green)", re.IGNORECASE
)
_ALSO_MENDS = late_regex(r"\b(?:then|and) (?:implement|fix|make)\b", re.IGNORECASE)
_ENDS_RED = late_regex(r"<done>[^<]{0,200}?\btests?\b[^<.]{0,30}? fail\b(?! (?:with|when|if|on)\b)")
_UNDOES = late_regex(
    r"\W*+(?:\d++\W++)?(?:step \d++\W++)?(?:then |now |finally,? )?(?:run\W++)?"
    r"(?:remove|delete|rename|move|replace|revert|restore|undo|clean ?up|rm|mv|git (?:rm|mv))\b",
    re.IGNORECASE,
)
_STEP = late_regex(r"\s*+(?:[-+*] \[ \]|\d++[.)] |\W*+step \d)", re.IGNORECASE)
_MOST_CHECKS = 20


class _Found(NamedTuple):
    checks: tuple[StatedCheck, ...] = ()
    others: tuple[str, ...] = ()


def stated_checks(spec: TaskSpec) -> tuple[StatedCheck, ...]:
    """Those that the task does not have as a `check:` already."""
    return tuple(each for each in _of(spec).checks if each.command not in spec.checks)


def offered_checks(document: Document, outline: TaskOutline, task: Task) -> list[Diagnostic]:
    """One diagnostic at most, and none for a task that is over or has a `check:`."""
    others = _of(task.spec).others
    if not others or task.done or task.skip or task.spec.explicit_checks:
        return []
    fixes = [check_fix(document, task, command, "a check") for command in others]
    return [offer(document, range(outline.line, outline.end_line + 1), others[0], fixes)]


def _of(spec: TaskSpec) -> _Found:
    if spec.kind != "agent" or spec.role not in ("developer", "tester"):
        return _Found()
    return _read(spec.text, spec.title, spec.expect_fail)


@lru_cache(maxsize=8192)
def _read(text: str, title: str, expect_fail: bool) -> _Found:
    lowered = text.lower()
    if not any(cue in lowered for cue in _CUES):
        return _Found()
    lines, title = text.split("\n"), title[:400]
    writes_red_tests = _WRITES_RED_TESTS.search(title) and not _ALSO_MENDS.search(title)
    ends_red = expect_fail or writes_red_tests or _ENDS_RED.search(text)
    # What is said last of a command is what holds when the task is over.
    last = {each.command: each for each in mentions_in(text, of_a_task=True)}
    undoing = [at for at, line in enumerate(lines) if _UNDOES.match(line)] if last else []
    failing = [each.line for each in last.values() if each.use is Use.TESTS and not each.must_pass]
    checks, others = [], []
    for each in last.values():
        may_be_red = (ends_red and not each.says_so) or (failing and each.line < max(failing))
        if each.use is not Use.PROBES and may_be_red:
            continue
        if each.is_a_check and not _is_undone(
            each, [lines[at] for at in undoing if at > each.line]
        ):
            checks.append(StatedCheck(each.command, each.origin))
        elif each.could_be_a_check and each.use is Use.OTHER:
            others.append(each.command)
    return _Found(tuple(checks[-_MOST_CHECKS:]), tuple(others[:MOST_OFFERS]))


def _is_undone(mention: Mention, later: Sequence[str]) -> bool:
    """`later` are the lines below it that remove, move or replace something."""
    words = (word for part in split(mention.command) for word in part.words[1:])
    paths = [word.partition("::")[0] for word in words if re.search(r"\w[./]\w", word)]
    is_probe = mention.use is Use.PROBES
    return any(
        (is_probe and _STEP.match(line)) or any(path in line for path in paths) for line in later
    )
