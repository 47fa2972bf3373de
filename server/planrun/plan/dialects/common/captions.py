"""Finds the list items that stand under a caption: a heading, a label, or a parent item."""

from collections.abc import Callable

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Item, LineKind
from planrun.plan.markdown.inline import without_bold

_LABEL = late_regex(r"\s*+(?:(\*\*|__)([^*_]{1,80}+)\1[:：]?|([^:：]{1,80}+)[:：][*_]*+)\s*+")
_LONGEST_LABEL = 4
_TAG = late_regex(r"\s*+<(/?)([\w-]{1,40}+)>\s*+")


def items_under(
    document: Document, is_wanted: Callable[[str], bool], first: int, last: int
) -> set[int]:
    """The lines of the items, from `first` to `last`, under a wanted caption in that range.

    A heading holds its section, an XML tag its content, an item those within it, and a label such
    as `**Manual:**` the list below it.
    """
    found: set[int] = set()
    until, end_of_list, tag, labelled = -1, -1, "", False
    for at in range(first, last + 1):
        kind, line = document.kinds[at], document.lines[at]
        if kind is LineKind.BLANK or kind is LineKind.CODE:
            continue
        if item := document.item_at.get(at):
            end_of_list = max(end_of_list, _end_of(document, item))
            if at <= until or tag or labelled:
                found.add(at)
            elif item.end_line > item.text_end and is_wanted(without_bold(item.text)):
                until = item.end_line
        elif kind is LineKind.HEADING or kind is LineKind.RULE:
            heading, labelled = document.heading_above(at), False
            if heading and heading.line == at > until and is_wanted(without_bold(heading.text)):
                is_title = heading.level == 1 and heading is document.headings[0]
                until = until if is_title else heading.section_end
        elif tagged := _TAG.fullmatch(line):
            if tagged[1] and tagged[2] == tag:
                tag = ""
            elif not (tag or tagged[1]) and is_wanted(tagged[2].replace("_", " ")):
                tag = tagged[2]
        elif at > end_of_list:
            label = _LABEL.fullmatch(line)
            is_new = label and (label[2] or len(label[3].split()) <= _LONGEST_LABEL)
            # A sentence may stand between a label and its list, but ends it once that has begun.
            labelled = (
                is_wanted(label[2] or label[3].strip("*_"))
                if label and is_new
                else labelled and end_of_list < 0
            )
            end_of_list = -1
    return found


def _end_of(document: Document, item: Item) -> int:
    """Its last line, without a label that follows it with no blank line between."""
    below = range(item.line + 1, item.end_line + 1)
    labels = (
        at
        for at in below
        if document.lines[at].startswith("**") and _LABEL.fullmatch(document.lines[at])
    )
    return next(labels, item.end_line + 1) - 1
