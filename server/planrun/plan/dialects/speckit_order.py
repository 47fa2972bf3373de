"""Reads what spec-kit's Dependencies section says of the order, such as `T001 blocks T002`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from planrun.plan.attributes.depends_on import Reference
from planrun.plan.dialects.outline import Ordering, TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import Span

_SECTION = late_regex(r"dependenc|(?:execution|task) order|^\W*+order|依存|依[赖賴]", re.I)
_LONGEST_LINE = 1000
_ID = r"(?<![a-z0-9_])T\d++(?>(?:\.\d++)*)[a-z]?+"
_RANGE = late_regex(rf"({_ID})(?: *+(?:[-–—〜~]|\.{{2,3}}|to|through) *+({_ID}))?", re.I)
_LIST = late_regex(rf"{_RANGE.pattern}(?>(?:(?>(?:[ ,&+/、‖]|and\b)*){_RANGE.pattern})*)", re.I)
_DECORATION = late_regex(r"[*`]|\[P\]|\((?![^()]*T\d)[^()]*+\)")
_CLAUSE_END = late_regex(r"[;。]|\.(?= |$)")
_HELPERS = (
    r"(?>(?:(?:all|both|each|also|must|should|can|is|are|be|only|runs?|starts?|comes?|completed?"
    r"|finish|done|pass|in parallel) ++)*)"
)
# The last part is for a name before the ids, as in `before implementation (T008-T014)`.
_LINK = late_regex(
    rf"[ ):：(—–]*+{_HELPERS}"
    r"(?:(?P<after>depends?(?: on)?|dependent on|requires?|needs?|blocked by|after|follows?"
    r"|waits? for|依[赖賴]于?)|(?P<before>blocks?|before|precedes?|完了後(?:にのみ|に|でなければ)?)"
    r"|(?P<arrow>→|[-=─]++[>►]))"
    r"[ :：]*+(?:both |tasks? )?(?:(?:[\w-]++ ){1,3}\()?",
    re.I,
)
_PRESUPPOSES = "前提"


def orderings(document: Document, tasks: Sequence[TaskOutline]) -> Iterator[Ordering]:
    lines = [] if document.literal else list(_lines_about_order(document))
    in_tasks = {at for task in tasks if lines for at in range(task.line, task.end_line + 1)}
    for line in (at for at in lines if at not in in_tasks):
        text = _DECORATION.sub("", document.lines[line][:_LONGEST_LINE])
        for clause in _CLAUSE_END.split(text) if "~~" not in text else ():
            yield from _in_clause(clause, document.span(line))


def _lines_about_order(document: Document) -> Iterator[int]:
    ends = [*(heading.line for heading in document.headings), len(document.lines)][1:]
    for heading, end in zip(document.headings, ends, strict=True):
        if any(_SECTION.search(each.text) for each in document.headings_around(heading.line)):
            lines = range(heading.line + 1, end)
            yield from (at for at in lines if document.kinds[at] is not LineKind.HTML)


def _in_clause(clause: str, span: Span) -> Iterator[Ordering]:
    def named(text: str) -> tuple[Reference, ...]:
        return tuple(Reference(each[1], span, each[2]) for each in _RANGE.finditer(text))

    lists = list(_LIST.finditer(clause))
    if lists and (end := clause.find(_PRESUPPOSES, lists[0].end())) > 0:
        yield Ordering(named(clause[lists[0].end() : end]), named(lists[0][0]))
        return
    for left, right in pairwise(lists):
        if link := _LINK.fullmatch(clause, left.end(), right.start()):
            first, then = (right, left) if link["after"] else (left, right)
            # Other words may qualify it, and people draw arrows in both directions.
            rest = clause[: left.start()] + clause[right.end() :]
            is_plain = not (link["arrow"] or any(map(str.isalpha, rest)))
            yield Ordering(named(first[0]), named(then[0]), is_plain)
