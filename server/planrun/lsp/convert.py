"""Our positions, diagnostics and actions as the protocol has them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lsprotocol import types

from planrun.lsp.document import Document
from planrun.lsp.session import Session
from planrun.plan.model import Diagnostic, Edit, Span
from planrun.service.text import plain
from planrun.service.views import Action

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


class Converter:
    def __init__(self, session: Session, document: Document) -> None:
        self._session, self._document = session, document

    def position(self, line: int, column: int) -> types.Position:
        before = "".join(self._document.lines[line : line + 1])[:column]
        codec = self._session.server.workspace.position_codec
        units = len(before) if before.isascii() else codec.client_num_units(before)
        return types.Position(line=line, character=units)

    def range(self, span: Span) -> types.Range:
        return types.Range(
            start=self.position(span.line, span.column),
            end=self.position(span.end_line, span.end_column),
        )

    def diagnostic(self, found: Diagnostic) -> types.Diagnostic:
        return types.Diagnostic(
            range=self.range(found.span),
            severity=_SEVERITIES[found.severity],
            code=found.code,
            source="planrun",
            message=plain(found.message),
        )

    def workspace_edit(self, edits: Sequence[Edit]) -> types.WorkspaceEdit:
        """Tied to the document's version wherever the editor can check one."""
        document = self._document
        changes = [types.TextEdit(range=self.range(e.span), new_text=e.text) for e in edits]
        can = self._session.workspace_can.workspace_edit
        if not (can and can.document_changes):
            return types.WorkspaceEdit(changes={document.uri: changes})
        target = types.OptionalVersionedTextDocumentIdentifier(
            uri=document.uri, version=document.version
        )
        return types.WorkspaceEdit(
            document_changes=[types.TextDocumentEdit(text_document=target, edits=changes)]
        )

    def command(self, action: Action) -> types.Command:
        return types.Command(
            title=action.title, command=f"planrun.{action.verb}", arguments=[self.argument(action)]
        )

    def argument(self, action: Action) -> dict[str, Any]:
        fields = {
            "uri": self._document.uri,
            "task": action.task,
            "subject": action.subject,
            "option": action.option,
            "input": action.input and self._session.rich_client and asdict(action.input),
        }
        return {name: value for name, value in fields.items() if value}
