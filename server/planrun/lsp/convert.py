"""Converts positions, diagnostics and edits in one text to the protocol's types."""

from bisect import bisect_left
from collections.abc import Sequence

from lsprotocol import types

from planrun.lsp.document import FileText
from planrun.lsp.session import Session
from planrun.plan.markdown.lines import without_end
from planrun.plan.model import Diagnostic, Edit, Span
from planrun.service import Repository, links_in, plain

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}
_WITH_OUTPUT = ("task-failed", "task-blocked", "task-warning", "run-waiting", "tick-does-not-hold")


class Converter:
    def __init__(self, session: Session, document: FileText) -> None:
        self._session, self._document = session, document

    def position(self, line: int, column: int) -> types.Position:
        return types.Position(line=line, character=self._units(self._document.line(line)[:column]))

    def column(self, position: types.Position) -> int:
        """The index in its line of a position that is in the editor's encoding."""
        line = without_end(self._document.line(position.line))
        columns = range(len(line))
        return bisect_left(columns, position.character, key=lambda n: self._units(line[:n]))

    def _units(self, text: str) -> int:
        codec = self._session.server.workspace.position_codec
        return len(text) if text.isascii() else codec.client_num_units(text)

    def range(self, span: Span) -> types.Range:
        start = self.position(span.line, span.column)
        return types.Range(start=start, end=self.position(span.end_line, span.end_column))

    def diagnostic(self, found: Diagnostic, repository: Repository | None) -> types.Diagnostic:
        links = _links(found, repository) if repository and found.code in _WITH_OUTPUT else []
        return types.Diagnostic(
            range=self.range(found.span),
            severity=_SEVERITIES[found.severity],
            code=found.code,
            source="planrun",
            message=plain(found.message),
            related_information=links or None,
        )

    def workspace_edit(self, edits: Sequence[Edit]) -> types.WorkspaceEdit:
        """The edit names the document's version wherever the editor can check one."""
        document = self._document
        changes = [types.TextEdit(range=self.range(e.span), new_text=e.text) for e in edits]
        can = self._session.workspace_can.workspace_edit
        if not (can and can.document_changes):
            return types.WorkspaceEdit(changes={document.uri: changes})
        target = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(target, changes)])


def _links(found: Diagnostic, repository: Repository) -> list[types.DiagnosticRelatedInformation]:
    """The files and lines that a check's output names."""
    links = []
    for place in links_in(found.message, repository):
        at = types.Position(line=place.line - 1, character=place.column - 1)
        location = types.Location(uri=place.path.as_uri(), range=types.Range(start=at, end=at))
        links.append(types.DiagnosticRelatedInformation(location=location, message=place.said))
    return links
