"""The outline of a plan, and where it folds."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from lsprotocol import types

from planrun.lsp.session import Session
from planrun.plan.parse import Skeleton
from planrun.service import outline_name

_TASK, _GROUP = types.SymbolKind.Function, types.SymbolKind.Namespace


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def document_symbol(params: types.DocumentSymbolParams) -> types.DocumentSymbolResult:
        if (document := await session.open_plan(params.text_document)) is None:
            return None
        can, tree = session.text_can.document_symbol, _tree(session, document.skeleton)
        nests = can and can.hierarchical_document_symbol_support
        return tree if nests else list(_flat(document.uri, tree))

    @session.server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding_range(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        if (document := await session.open_plan(params.text_document)) is None:
            return None
        skeleton = document.skeleton
        extents = [(first, last) for first, last, *_ in _entries(skeleton)]
        for notes in skeleton.notes:
            # The section begins with the blank line above its heading.
            heading = skeleton.whole.heading_above(notes.slot.after_line)
            extents.append((heading.line if heading else notes.line, notes.end_line))
        return [types.FoldingRange(first, last) for first, last in extents if last > first]


def _entries(skeleton: Skeleton) -> list[tuple[int, int, types.SymbolKind, str, str]]:
    """First line, last line, kind, id and title. A parent task reaches over its subtasks."""
    tasks, groups, ids = skeleton.outline.tasks, skeleton.outline.groups, skeleton.ids
    found = [
        (group.line, group.end_line, _GROUP, name, group.title)
        for name, group in zip(ids.groups, groups, strict=True)
    ]
    found += [
        (task.line, tasks[at + task.subtasks].end_line, _TASK, ids.tasks[at], task.title)
        for at, task in enumerate(tasks)
    ]
    return sorted(found, key=itemgetter(0))


def _tree(session: Session, skeleton: Skeleton) -> list[types.DocumentSymbol]:
    top: list[types.DocumentSymbol] = []
    parents: list[types.DocumentSymbol] = []
    for first, last, kind, name, title in _entries(skeleton):
        while parents and parents[-1].range.end.line <= last:
            parents.pop()
        # Whole lines are the same in every encoding.
        start = types.Position(line=first, character=0)
        symbol = types.DocumentSymbol(
            name=session.label(outline_name(name, title)),
            kind=kind,
            range=types.Range(start=start, end=types.Position(line=last + 1, character=0)),
            selection_range=types.Range(start=start, end=start),
        )
        if parents:
            parents[-1].children = [*(parents[-1].children or ()), symbol]
        else:
            top.append(symbol)
        parents.append(symbol)
    return top


def _flat(
    uri: str, tree: Sequence[types.DocumentSymbol], container: str = ""
) -> Iterator[types.SymbolInformation]:
    for symbol in tree:
        location = types.Location(uri=uri, range=symbol.range)
        yield types.SymbolInformation(
            name=symbol.name, kind=symbol.kind, location=location, container_name=container
        )
        yield from _flat(uri, symbol.children or (), symbol.name)
