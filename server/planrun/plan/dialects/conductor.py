"""Conductor: `- [ ] Task: Add the table`, in phases that end with the user's verification."""

import re

from planrun.plan.dialects.common import labelled_boxes
from planrun.plan.dialects.common.labelled_boxes import BoxLabel
from planrun.plan.dialects.outline import Outline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Item
from planrun.plan.markdown.inline import without_bold

_OPENING = late_regex(r"task(?: (\d++(?>(?:\.\d++)*)))?[:：]\s*+", re.IGNORECASE)
# Conductor appends the commit to a task that it has done, which must not change the task's id.
_COMMIT = late_regex(r" [\[(`]?(?:commit:? )?(?=[a-f]*+\d)[0-9a-f]{7,40}+[\])`]?$")


def recognise(document: Document) -> Outline | None:
    labels = labelled_boxes.find_labels(document, _label)
    is_signed = any(
        each.id is None or each.title.startswith("Conductor -") for each in labels.values()
    )
    if not (is_signed and labelled_boxes.most_are_labelled(document, labels)):
        return None
    tree = labelled_boxes.read_tree(document, labels, every_section=False)
    for task in tree.tasks:
        heading = document.heading_above(task.line)
        task.stage = heading.line if heading else -1
        task.own_box_sums_up = True
    return Outline("conductor", tree.tasks, recognisable=True, groups=tree.groups)


def _label(item: Item) -> BoxLabel | None:
    text = without_bold(item.text) if item.box and item.parent is None else ""
    found = _OPENING.match(text)
    return BoxLabel(found[1], _COMMIT.sub("", text[found.end() :])) if found else None
