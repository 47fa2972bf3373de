"""Kiro and OpenSpec: `- [ ] 2.1 Add the model`. Kiro's parents are boxes, OpenSpec's headings."""

import re
from collections.abc import Hashable, Mapping

from planrun.plan.attributes.depends_on import Reference
from planrun.plan.dialects.common import labelled_boxes
from planrun.plan.dialects.common.headings import group_heading
from planrun.plan.dialects.common.labelled_boxes import BoxLabel, TaskTree
from planrun.plan.dialects.common.prose_references import Mentions
from planrun.plan.dialects.kiro_waves import follow_waves, waves_fence
from planrun.plan.dialects.outline import Outline, TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import check_dependency_count
from planrun.plan.markdown.document import Document, Item, LineKind
from planrun.plan.markdown.inline import without_bold

_OPENING = late_regex(
    r"(?:(?:task\s++)?(?P<dotted>T?\d++(?>(?:\.\d++)+)[a-z]?)(?P<star>\*)?(?:[:：]|\.?(?:\s|$))"
    r"|(?P<whole>\d++[a-z]?)\\?\.(?:\s|$))\s*+(?:[-–—]\s++)?",
    re.IGNORECASE,
)
_PARALLEL = late_regex(r"^[(\[]P[)\]] *+| \(P\)$", re.IGNORECASE)
_KIROS_OWN = late_regex(r"[\s*+-]*+_(?:requirements?|depends|boundary|要件|需求)_?[:：]", re.I)
_DEPENDS = Mentions(r"(?<![^\s(])[_*]++depends[_*]*+[:：]", r"\d++(?>(?:\.\d++)*)[a-z]?(?![^\W_])")
_CHECKPOINT = late_regex(r"(?:final )?checkpoint\b\W*+", re.IGNORECASE)
_STOCK_WORDS = late_regex(
    r"\W*+(?:(?:ensure|verify|make sure)(?: that)? all (?:the )?tests (?:pass|are passing)\W*+)?"
    r"(?:(?:and )?ask the user if (?:any )?questions arise\W*+)?",
    re.IGNORECASE,
)
_ATTRIBUTE = late_regex(r"[\s*+-]*+(?:skip|check|dependsOn|confirm|timeout|retries):", re.I)


def recognise(document: Document) -> Outline | None:
    labels = labelled_boxes.find_labels(document, _label)
    dialect = _dialect(document, labels) if labels else None
    if dialect is None:
        return None
    # OpenSpec counts every box in the file, so there one with no number is work too.
    tree = labelled_boxes.read_tree(document, labels, every_section=dialect == "openspec")
    _set_stages(document, tree)
    _set_dependencies(document, tree)
    for task in tree.tasks:
        task.checkpoint = _is_checkpoint(document, task)
    diagnostics = follow_waves(document, tree)
    return Outline(dialect, tree.tasks, True, tree.groups, diagnostics)


def _label(item: Item) -> BoxLabel | None:
    text = without_bold(item.text) if item.box else ""
    found = _OPENING.match(text)
    # A numbered list within a task holds its steps.
    if found is None or (found["whole"] and any(above.box for above in item.ancestors())):
        return None
    title, marks = _PARALLEL.subn("", text[found.end() :])
    return BoxLabel(found["dotted"] or found["whole"], title, marks > 0, bool(found["star"]))


def _dialect(document: Document, labels: Mapping[int, BoxLabel]) -> str | None:
    lines = zip(document.lines, document.kinds, strict=True)
    prose = (line for line, kind in lines if kind is LineKind.TEXT)
    if waves_fence(document) or any(map(_KIROS_OWN.match, prose)):
        return "kiro"
    if not labelled_boxes.most_are_labelled(document, labels):
        return None
    dotted = sum("." in (label.id or "") for label in labels.values())
    if dotted:
        return "openspec" if dotted == len(labels) else "kiro"
    titles = (heading.text.lower() for heading in document.headings if heading.level == 1)
    marked = any(label.parallel or _CHECKPOINT.match(label.title) for label in labels.values())
    return "kiro" if marked or next(titles, "").startswith("implementation plan") else None


def _set_stages(document: Document, tree: TaskTree) -> None:
    """Tasks whose ids share a first number form a stage. One with no id joins the last."""
    number: Hashable = None
    for node in tree.nodes:
        heading = group_heading(document, node.item.line) or document.heading_above(node.item.line)
        if node.task.label:
            number = node.task.label.partition(".")[0]
        node.task.stage = (heading and heading.line, number)


def _set_dependencies(document: Document, tree: TaskTree) -> None:
    """Gives each task its own `_Depends:` references and those of its groups."""
    written: dict[int, tuple[Reference, ...]] = {}
    count = 0
    for node in tree.nodes:
        for above in node.lineage():
            if above is node or above.is_group:
                if above.item.line not in written:
                    written[above.item.line] = tuple(_DEPENDS.within(document, above.task))
                node.task.waits_for += written[above.item.line]
        count += len(node.task.waits_for)
        check_dependency_count(count, node.item.line)


def _is_checkpoint(document: Document, task: TaskOutline) -> bool:
    """Whether a task only asks that the tests pass."""
    found = _CHECKPOINT.match(task.title)
    if found is None:
        return False
    details = labelled_boxes.details(document, task)
    asked = [line for line in details if not _ATTRIBUTE.match(line)]
    return all(_STOCK_WORDS.fullmatch(line) for line in asked or [task.title[found.end() :]])
