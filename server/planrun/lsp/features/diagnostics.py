"""Publishes a plan's diagnostics, and a review's findings in the files that they name."""

import os
from collections import defaultdict
from collections.abc import Sequence

from lsprotocol import types

from planrun.lsp.backend import Analysis
from planrun.lsp.convert import Converter
from planrun.lsp.session import Session
from planrun.service import FindingView

_LAST_LINE = 2**31 - 2


def of_plan(session: Session, analysis: Analysis) -> types.PublishDiagnosticsParams:
    document, convert = analysis.document, Converter(session, analysis.document)
    found = [convert.diagnostic(each, analysis.repository) for each in analysis.diagnostics]
    return types.PublishDiagnosticsParams(document.uri, found, document.version)


def publish(session: Session, params: types.PublishDiagnosticsParams) -> None:
    if session.published.get(params.uri) != params:
        session.published[params.uri] = params
        session.server.text_document_publish_diagnostics(params)


def publish_only(session: Session, files: Sequence[types.PublishDiagnosticsParams]) -> None:
    """Publishes these files' diagnostics, and clears those of every other file."""
    for uri in session.published.keys() - {params.uri for params in files}:
        del session.published[uri]
        none = types.PublishDiagnosticsParams(uri=uri, diagnostics=[])
        session.server.text_document_publish_diagnostics(none)
    for params in files:
        publish(session, params)


def of_findings(analyses: Sequence[Analysis]) -> list[types.PublishDiagnosticsParams]:
    """It leaves out plans, which have their own, and files that have not landed."""
    plans = {analysis.document.path for analysis in analyses}
    by_uri = defaultdict[str, list[types.Diagnostic]](list)
    for run in filter(None, (analysis.view.run for analysis in analyses)):
        for found in run.findings:
            if found.path and found.path not in plans and os.path.isfile(found.path):
                by_uri[found.path.as_uri()].append(_of_finding(found))
    return [types.PublishDiagnosticsParams(uri, found) for uri, found in by_uri.items()]


def _of_finding(found: FindingView) -> types.Diagnostic:
    line, kinds = min(found.line, _LAST_LINE), types.DiagnosticSeverity
    return types.Diagnostic(
        range=types.Range(types.Position(line - 1, 0), types.Position(line, 0)),
        message=found.message,
        severity=kinds.Error if found.blocks else kinds.Warning,
        code="finding",
        source="planrun",
    )
