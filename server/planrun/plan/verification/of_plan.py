"""The checks that the text outside the tasks gives for the finished work."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import Diagnostic, StatedCheck, Task
from planrun.plan.verification.mentions import Mention, mentions_in
from planrun.plan.verification.offers import MOST_OFFERS, check_fix, offer
from planrun.plan.verification.programs import Use
from planrun.plan.verification.sections import verification_named

_MOST_CHECKS = 20


class PlanVerification(NamedTuple):
    checks: tuple[StatedCheck, ...]
    diagnostics: list[Diagnostic]


def plan_verification(document: Document, tasks: Sequence[Task]) -> PlanVerification:
    if document.literal or not tasks:
        return PlanVerification((), [])
    starts = [0, *(task.end_line + 1 for task in tasks)]
    stops = [*(task.span.line for task in tasks), len(document.lines)]
    gaps = map(range, starts, stops)
    lines = [at for gap in gaps for at in gap if document.kinds[at] is not LineKind.FRONT_MATTER]
    found = list({each.command: each for each in _mentions(document, lines)}.values())
    checks = [StatedCheck(each.command, each.origin) for each in found if each.is_a_check]
    others = [each for each in found if each.use is Use.OTHER and each.could_be_a_check]
    return PlanVerification(tuple(checks[:_MOST_CHECKS]), _offered(document, tasks, lines, others))


def _mentions(document: Document, lines: list[int]) -> Iterator[Mention]:
    """Each top section is read by itself, so that a keystroke has only one read again."""
    tops = (
        heading.line
        for heading in document.headings
        if heading.level <= 2 and not (heading.parent and verification_named(heading.parent.text))
    )
    for start, stop in pairwise([0, *(bisect_left(lines, at) for at in tops), len(lines)]):
        text = "\n".join(document.lines[at] for at in lines[start:stop])
        yield from (each._replace(line=start + each.line) for each in _read(text))


@lru_cache(maxsize=1024)
def _read(text: str) -> list[Mention]:
    return mentions_in(text, of_a_task=False)


def _offered(
    document: Document, tasks: Sequence[Task], lines: list[int], others: list[Mention]
) -> list[Diagnostic]:
    """As a check of the last task: one of the whole plan would have to pass from the start."""
    last = next((task for task in reversed(tasks) if task.spec.kind != "manual"), None)
    if not others or last is None or last.done or last.skip or last.spec.explicit_checks:
        return []
    whose = f"a check of task {last.id}"
    fixes = [check_fix(document, last, each.command, whose) for each in others[:MOST_OFFERS]]
    return [offer(document, lines[others[0].line :], others[0].command, fixes)]
