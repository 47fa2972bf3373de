"""The first half of a parse: where the tasks stand, but not yet what they ask for."""

from typing import NamedTuple

from planrun.plan.dialects import recognise
from planrun.plan.dialects.outline import Outline
from planrun.plan.execution_notes import find_notes, without_notes
from planrun.plan.front_matter import read_front_matter
from planrun.plan.front_matter.model import FrontMatter
from planrun.plan.limits import check_size
from planrun.plan.markdown.blocks import read_blocks
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.incremental import UnchangedLines, read_changed_blocks
from planrun.plan.model import Notes
from planrun.plan.tasks.ids import Ids


class Skeleton(NamedTuple):
    """Enough of a parse for the editor's outline and folding."""

    text: str
    whole: Document
    document: Document
    """`whole` without the execution notes."""
    front_matter: FrontMatter
    notes: list[Notes]
    outline: Outline
    ids: Ids


def read_skeleton(
    text: str, earlier: Skeleton | None = None
) -> tuple[Skeleton, UnchangedLines | None]:
    """The skeleton, and the lines that are unchanged since `earlier`. Raises `PastLimit`."""
    check_size(text)
    whole, kept = Document.of(text), None
    front_matter = read_front_matter(whole)
    if earlier:
        kept = read_changed_blocks(whole, earlier.whole)
    else:
        read_blocks(whole)
    notes = find_notes(whole)
    document = without_notes(whole, notes)
    outline = recognise(document, front_matter)
    ids = Ids(outline.tasks, outline.groups)
    return Skeleton(text, whole, document, front_matter, notes, outline, ids), kept
