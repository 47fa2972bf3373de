"""Definition, references and rename, for the ids of tasks and groups."""

from dataclasses import dataclass

from lsprotocol import types

from planrun.lsp.convert import Converter
from planrun.lsp.document import EditorText
from planrun.lsp.ext.refusals import refusals
from planrun.lsp.session import Session
from planrun.plan.ide import references as ids
from planrun.plan.ide.references import Name, name_at, names_in


@dataclass(frozen=True, slots=True)
class _IdAtCursor:
    name: Name
    all_names: list[Name]
    document: EditorText
    convert: Converter

    def locations(self, *, definition: bool, uses: bool) -> list[types.Location]:
        return [
            types.Location(uri=self.document.uri, range=self.convert.range(name.span))
            for name in self.all_names
            if name.id == self.name.id and (definition if name.defines else uses)
        ]


def register(session: Session) -> None:
    async def id_at(target: types.TextDocumentIdentifier, at: types.Position) -> _IdAtCursor | None:
        if (document := await session.open_plan(target)) is None:
            return None
        convert, names = Converter(session, document), names_in(document.parsed)
        name = name_at(names, at.line, convert.column(at))
        return _IdAtCursor(name, names, document, convert) if name else None

    @session.server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        found = await id_at(params.text_document, params.position)
        # A title that stands for an id may hold links, which are another server's to follow.
        if found is None or not found.name.written:
            return None
        return found.locations(definition=True, uses=False)

    @session.server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[types.Location] | None:
        found = await id_at(params.text_document, params.position)
        with_definition = params.context.include_declaration
        return found.locations(definition=with_definition, uses=True) if found else None

    @session.server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
        if (found := await id_at(params.text_document, params.position)) is None:
            return None
        with refusals():
            ids.require_renamable(found.document.parsed, found.all_names, found.name.id)
        return found.convert.range(found.name.span)

    @session.server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        if (found := await id_at(params.text_document, params.position)) is None:
            return None
        with refusals():
            edits = ids.rename(found.document.parsed, found.name.id, params.new_name)
        return found.convert.workspace_edit(edits)
