"""The outline of a task that is a list item."""

from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document, Item


def item_outline(document: Document, item: Item, label: str | None, title: str) -> TaskOutline:
    column = document.lines[item.line].find(label, item.column) if label else -1
    if label and column >= 0:
        span = document.span(item.line, column, column + len(label))
    else:
        span = document.span(item.line)
    last = document.last_filled(item.line, item.end_line)
    return TaskOutline(
        label, span, title, item.line, item.text_end, last, item, optional=item.starred
    )
