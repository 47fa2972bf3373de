"""The outline of a plan, and where it folds."""

from operator import itemgetter
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from planrun.lsp.document import Document
from planrun.lsp.features.requests import label, open_plan, text_can
from planrun.lsp.pygls_workarounds import PlainJson
from planrun.lsp.session import Session
from planrun.plan.structure import Skeleton
from planrun.service.plans.completion import outline_name

_TASK, _GROUP = types.SymbolKind.Function.value, types.SymbolKind.Namespace.value


def register(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def document_symbol(params: types.DocumentSymbolParams) -> PlainJson | None:
        if (document := open_plan(session, params.text_document)) is None:
            return None
        can = text_can(session).document_symbol
        tree, nests = _tree(session, document), can and can.hierarchical_document_symbol_support
        return PlainJson(tree if nests else _flat(document, tree))

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    def folding_range(params: types.FoldingRangeParams) -> list[dict[str, int]] | None:
        if (document := open_plan(session, params.text_document)) is None:
            return None
        skeleton = document.skeleton
        extents = [(first, last) for first, last, *_ in _entries(skeleton)]
        for notes in skeleton.notes:
            # The section begins with the blank line above its heading.
            heading = skeleton.whole.heading_above(notes.slot.after_line)
            extents.append((heading.line if heading else notes.line, notes.end_line))
        return [{"startLine": first, "endLine": last} for first, last in extents if last > first]


def _entries(skeleton: Skeleton) -> list[tuple[int, int, int, str, str]]:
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


def _tree(session: Session, document: Document) -> list[dict[str, Any]]:
    top: list[dict[str, Any]] = []
    around: list[tuple[int, dict[str, Any]]] = []
    for first, last, kind, name, title in _entries(document.skeleton):
        while around and around[-1][0] < last:
            around.pop()
        # Whole lines are the same in every encoding.
        start = {"line": first, "character": 0}
        symbol = {
            "name": label(session, outline_name(name, title)),
            "kind": kind,
            "range": {"start": start, "end": {"line": last + 1, "character": 0}},
            "selectionRange": {"start": start, "end": start},
        }
        (around[-1][1].setdefault("children", []) if around else top).append(symbol)
        around.append((last, symbol))
    return top


def _flat(
    document: Document, tree: list[dict[str, Any]], container: str = ""
) -> list[dict[str, Any]]:
    found = []
    for symbol in tree:
        location = {"uri": document.uri, "range": symbol["range"]}
        name, kind = symbol["name"], symbol["kind"]
        found.append({"name": name, "kind": kind, "location": location, "containerName": container})
        found += _flat(document, symbol.get("children", []), name)
    return found
