"""Finds the list items that stand under a caption: a heading, a label, or a parent item."""

import re
from collections.abc import Callable

from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.markdown.inline import without_bold

_LABEL = re.compile(r"\s*+(?:(\*\*|__)([^*_]{1,80}+)\1[:：]?|([^:：]{1,80}+)[:：][*_]*+)\s*+")
_TAG = re.compile(r"\s*+<(/?)([\w-]{1,40}+)>\s*+")


def items_under(
    document: Document, is_wanted: Callable[[str], bool], first: int, last: int
) -> set[int]:
    """The lines of the items, from `first` to `last`, under a wanted caption in that range.

    A heading holds its section, an XML tag its content, an item those within it, and a label such
    as `**Manual:**` all up to the next label or heading.
    """
    found: set[int] = set()
    until, tag, labelled = -1, "", False
    for at in range(first, last + 1):
        kind, line = document.kinds[at], document.lines[at]
        if kind is LineKind.BLANK or kind is LineKind.CODE:
            continue
        if item := document.item_at.get(at):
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
        elif label := _LABEL.fullmatch(line):
            is_a_sentence = label[3] and len(label[3].split()) > 4
            labelled = is_wanted(label[2] or label[3].strip("*_")) or bool(
                labelled and is_a_sentence
            )
    return found
