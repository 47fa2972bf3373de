"""Shows what reviewers and workers found on the lines of the files that they name."""

import os
from collections import defaultdict

from lsprotocol import types

from planrun.lsp.session import Analysis, Session
from planrun.service.view_types import FindingView

_LAST_LINE = 2**31 - 2


class Findings:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown: dict[str, list[FindingView]] = {}

    def publish(self, analyses: list[Analysis]) -> None:
        """A plan has diagnostics of its own, and a file that has not landed cannot be opened."""
        plans = {analysis.document.path for analysis in analyses}
        wanted = defaultdict[str, list[FindingView]](list)
        for run in filter(None, (analysis.view.run for analysis in analyses)):
            for found in run.findings:
                if found.path and found.path not in plans and os.path.isfile(found.path):
                    wanted[found.path.as_uri()].append(found)
        for uri in {*wanted, *self._shown}:
            if (now := wanted.get(uri, [])) != self._shown.get(uri):
                self._session.server.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri=uri, diagnostics=list(map(_diagnostic, now)))
                )
        self._shown = dict(wanted)


def _diagnostic(found: FindingView) -> types.Diagnostic:
    line, kinds = min(found.line, _LAST_LINE), types.DiagnosticSeverity
    start, end = (types.Position(line=at, character=0) for at in (line - 1, line))
    return types.Diagnostic(
        range=types.Range(start=start, end=end),
        message=found.message,
        severity=kinds.Error if found.blocks else kinds.Warning,
        code="finding",
        source="planrun",
    )
