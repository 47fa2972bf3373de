"""The edit that writes an attribute into a task."""

from planrun.plan.attributes.inline import as_inline
from planrun.plan.markdown.document import Document
from planrun.plan.model import Edit, Slot, Span


def insertion(document: Document, slot: Slot, attribute: str) -> Edit:
    """The edit that writes an attribute into a slot, for a quick fix."""
    if slot.column is not None:
        text = f"{attribute}, " if slot.in_yaml else as_inline(attribute)
        return Edit(document.span(slot.after_line, slot.column, slot.column), text)
    end = document.line_end
    padding = end if slot.padded else ""
    text = f"{padding}{slot.prefix}{attribute}{padding}"
    if slot.after_line < 0:
        return Edit(document.span(0, 0, 0), text + end)
    column = document.span(slot.after_line).end_column
    return Edit(Span(slot.after_line, column, slot.after_line, column), end + text)
