"""The outline of a plan, and where it folds."""

from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from planrun.lsp.convert import Converter
from planrun.lsp.document import Document
from planrun.lsp.requests import label, open_plan, text_can
from planrun.lsp.session import Session
from planrun.plan.model import Group, Task
from planrun.service.authoring import outline_entry

_TASK, _GROUP = types.SymbolKind.Function.value, types.SymbolKind.Namespace.value


def register(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def document_symbol(params: types.DocumentSymbolParams) -> list[dict[str, Any]] | None:
        if (document := open_plan(session, params.text_document)) is None:
            return None
        can = text_can(session).document_symbol
        tree = _tree(session, document)
        return tree if can and can.hierarchical_document_symbol_support else _flat(document, tree)

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    def folding_range(params: types.FoldingRangeParams) -> list[dict[str, int]] | None:
        if (document := open_plan(session, params.text_document)) is None:
            return None
        extents = [(each.span.line, last) for each, last in _extents(document)]
        if notes := document.plan.notes:
            # The section begins with the blank line above its heading.
            heading = document.parsed.whole.heading_above(notes.slot.after_line)
            extents.append((heading.line if heading else notes.line, notes.end_line))
        return [{"startLine": first, "endLine": last} for first, last in extents if last > first]


def _extents(document: Document) -> list[tuple[Task | Group, int]]:
    """Each with its last line, in the text's order. A parent task reaches over its subtasks."""
    plan = document.plan
    found: list[tuple[Task | Group, int]] = [(group, group.end_line) for group in plan.groups]
    for index, (task, outline) in enumerate(
        zip(plan.tasks, document.parsed.outline.tasks, strict=True)
    ):
        found.append((task, plan.tasks[index + outline.subtasks].end_line))
    return sorted(found, key=lambda extent: extent[0].span.line)


def _tree(session: Session, document: Document) -> list[dict[str, Any]]:
    """Plain JSON: this is asked for after every edit, and the protocol's classes are slow."""
    convert, top = Converter(session, document), list[dict[str, Any]]()
    around: list[tuple[int, dict[str, Any]]] = []
    for each, last in _extents(document):
        while around and around[-1][0] < last:
            around.pop()
        name, detail = outline_entry(each)
        start = {"line": each.span.line, "character": 0}
        symbol = {
            "name": label(session, name),
            "detail": detail,
            "kind": _TASK if isinstance(each, Task) else _GROUP,
            "range": {"start": start, "end": convert.end_of(last)},
            "selectionRange": {"start": start, "end": convert.end_of(each.span.line)},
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
