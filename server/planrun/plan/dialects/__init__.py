"""One small recogniser for each way of writing a plan. It goes by content, never by path."""

from planrun.plan.dialects import checklist, execplan, kiro_openspec, sections, speckit
from planrun.plan.dialects.outline import Outline
from planrun.plan.front_matter.model import FrontMatter
from planrun.plan.markdown.document import Document


def recognise(document: Document, front_matter: FrontMatter) -> Outline:
    """The first recogniser that answers wins, so the more specific dialects come first."""
    if front_matter.tree:
        # It imports yaml, which is slow to load.
        from planrun.plan.dialects import cursor

        if outline := cursor.recognise(document, front_matter):
            return outline
    return (
        sections.recognise_tasks_with_boxes(document)
        or speckit.recognise(document)
        or execplan.recognise(document)
        or kiro_openspec.recognise(document)
        or sections.recognise_tasks(document)
        or checklist.recognise_with_attributes(document)
        or sections.recognise_stages(document)
        or execplan.recognise_by_progress(document)
        or checklist.recognise(document)
    )
