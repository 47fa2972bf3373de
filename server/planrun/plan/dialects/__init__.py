"""One small recogniser for each way of writing a plan. It goes by content, never by path."""

from collections.abc import Callable

from planrun.plan.dialects import checklist, cursor, execplan, numbered, sections, speckit
from planrun.plan.document import Document
from planrun.plan.front_matter import FrontMatter
from planrun.plan.outline import Outline

# The first that answers wins, so the more particular forms come first.
_RECOGNISERS: tuple[Callable[[Document], Outline | None], ...] = (
    sections.recognise_tasks_with_boxes,
    speckit.recognise,
    execplan.recognise,
    numbered.recognise,
    sections.recognise_tasks,
    checklist.recognise_with_attributes,
    sections.recognise_stages,
    execplan.recognise_by_progress,
)


def recognise(document: Document, front_matter: FrontMatter) -> Outline:
    if outline := cursor.recognise(document, front_matter):
        return outline
    for recogniser in _RECOGNISERS:
        if outline := recogniser(document):
            return outline
    return checklist.recognise(document)
