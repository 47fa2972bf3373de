"""Where a new attribute line goes in a task, in the task's own style."""

import re

from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Item, LineKind
from planrun.plan.markdown.lines import indentation
from planrun.plan.model import Slot

# A line of text just above would swallow indented code, a rule, HTML, or a list not starting at 1.
_SAFE_BELOW_TEXT = late_regex(r" {0,3}(?:[-+*] ++\S|1[.)] ++\S|[^\W\d]|\*\*\w|#|```|~~~|>)")


def find_slot(document: Document, task: TaskOutline, first: tuple[int, str] | None) -> Slot:
    """Where a new attribute goes. `first` is the line and prefix of the first existing one."""
    if first and (task.item or first[1].strip()):
        return Slot(first[0] - 1, first[1])
    if task.title_end < task.line:
        return Slot(task.title_end, padded=True)
    if task.item:
        return Slot(task.title_end, _item_prefix(document, task, task.item))
    prefix = indentation(document.lines[task.line])
    return Slot(task.title_end, prefix, _needs_padding(document, task, task.title_end + 1))


def _needs_padding(document: Document, task: TaskOutline, line: int) -> bool:
    if line >= len(document.lines) or not document.lines[line].strip():
        return False
    in_a_list = bool(indentation(document.lines[task.line]))
    underlined = document.kinds[line] is LineKind.HEADING and "#" not in document.lines[line][:4]
    return in_a_list or underlined or not _SAFE_BELOW_TEXT.match(document.lines[line])


def _item_prefix(document: Document, task: TaskOutline, item: Item) -> str:
    indent = re.sub(r"[^\t]", " ", document.lines[item.line][: item.column])
    below = document.next_filled(task.title_end, task.end_line)
    if below is None:
        return f"{indent}{'-' if item.number else item.marker} "
    child = document.item_at.get(below)
    if child and not child.number and not child.quoted:
        return f"{indentation(document.lines[below])}{child.marker} "
    # A new bullet would adopt what follows it; a continuation line adopts nothing.
    return indent


def with_padding(document: Document, task: TaskOutline, lines: list[int]) -> tuple[int, ...]:
    """The `skip:` lines, with the blank lines that a padded slot put around one."""
    above, line, below = range(task.title_end + 1, task.title_end + 4)
    padded = (
        lines == [line]
        and task.item is None
        and below < len(document.lines)
        and (task.title_end < task.line or _needs_padding(document, task, below + 1))
        and not document.lines[above] + document.lines[below]
    )
    return (above, line, below) if padded else tuple(lines)
