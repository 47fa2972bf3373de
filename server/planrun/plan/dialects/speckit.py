"""spec-kit: `- [ ] T014 [P] [US2] Add the parser in src/p.py`, in phases."""

import re

from planrun.plan.dialects.common import labelled_boxes
from planrun.plan.dialects.common.headings import group_heading
from planrun.plan.dialects.common.labelled_boxes import BoxLabel
from planrun.plan.dialects.common.prose_references import Mentions, paths_named
from planrun.plan.dialects.outline import Outline
from planrun.plan.dialects.speckit_order import orderings
from planrun.plan.markdown.document import Document, Item
from planrun.plan.markdown.inline import without_bold

_ID = r"T(?:\d{2,}+(?>(?:\.\d++)*)|\d(?!\.\d))[a-z]?+"
_TAG = r"\[(?:P|US ?\d++[a-z]?(?>(?:[,/+] ?US ?\d++)*))\]\s*+"
_OPENING = re.compile(
    rf"(?P<before>(?>(?:{_TAG})*))[\[`]?(?P<id>{_ID})[\]`]?(?:[:：.]\s*+|\s++|$)(?:[-–—]\s++)?"
    r"(?P<after>(?>(?:\[[^\[\]]{1,20}+\](?!\()\s*+)*))",
    re.IGNORECASE,
)
_DEPENDS = Mentions(
    r"\b(?:depends(?: on)?|dependencies|blocked by|requires)[*_]*+[:：]?|\(after\b", rf"{_ID}\b"
)
# A few labels are enough, since a spec-kit file often ends in long lists of other boxes.
_ENOUGH = 3


def recognise(document: Document) -> Outline | None:
    labels = labelled_boxes.find_labels(document, _label)
    boxed = {line: label for line, label in labels.items() if document.item_at[line].box}
    if len(boxed) < _ENOUGH and not (boxed and labelled_boxes.most_are_labelled(document, boxed)):
        return None
    # An item with no box that repeats a task's id is a remark about that task.
    ids = {label.id for label in boxed.values()}
    labels = boxed | {line: label for line, label in labels.items() if label.id not in ids}
    tree = labelled_boxes.read_tree(document, labels, every_section=False)
    for task in tree.tasks:
        phase = group_heading(document, task.line) or document.heading_above(task.line)
        task.stage = phase.line if phase else -1
        task.files = paths_named(task.title)
        task.waits_for = tuple(_DEPENDS.within(document, task))
    stated = tuple(orderings(document, tree.tasks))
    return Outline("speckit", tree.tasks, recognisable=True, groups=tree.groups, orderings=stated)


def _label(item: Item) -> BoxLabel | None:
    # Some writers put `[P]` where the box belongs. That is a task still, unlike the legend.
    if item.box is None and not item.text.startswith(("[P] ", "[p] ")):
        return None
    text = without_bold(item.text)
    found = _OPENING.match(text)
    if found is None:
        return None
    title = re.sub(_TAG, "", found["after"], flags=re.IGNORECASE) + text[found.end() :]
    return BoxLabel(found["id"], title, "[P]" in (found["before"] + found["after"]).upper())
