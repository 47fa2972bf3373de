"""One small recogniser for each way of writing a plan. None of them reads attributes' values."""

from collections.abc import Callable

from planrun.plan.dialects import checklist, sections
from planrun.plan.document import Document
from planrun.plan.outline import Outline

# The first that answers wins, so the more particular forms come first.
_RECOGNISERS: tuple[Callable[[Document], Outline | None], ...] = (
    sections.recognise_tasks,
    checklist.recognise_with_attributes,
    sections.recognise_stages,
)


def recognise(document: Document) -> Outline:
    for recogniser in _RECOGNISERS:
        if outline := recogniser(document):
            return outline
    return checklist.recognise(document)
