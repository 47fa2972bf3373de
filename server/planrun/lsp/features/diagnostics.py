"""Publishes a plan's diagnostics, and a review's findings in the files that they name."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence

from lsprotocol import types

from planrun.lsp.backend import Analysis
from planrun.lsp.convert import Converter
from planrun.lsp.session import Session
from planrun.service import FindingView

_LAST_LINE = 2**31 - 2
_ByUri = Mapping[str, list[types.Diagnostic]]


def of_plan(session: Session, analysis: Analysis) -> types.PublishDiagnosticsParams:
    document, convert = analysis.document, Converter(session, analysis.document)
    found = [convert.diagnostic(each, analysis.repository) for each in analysis.diagnostics]
    return types.PublishDiagnosticsParams(
        uri=document.uri, version=document.version, diagnostics=found
    )


def publish(session: Session, params: types.PublishDiagnosticsParams) -> None:
    if session.published.get(params.uri) != params:
        session.published[params.uri] = params
        session.server.text_document_publish_diagnostics(params)


def publish_only(session: Session, plans: Sequence[types.PublishDiagnosticsParams]) -> None:
    """Publishes these plans' diagnostics, and clears those of every other plan."""
    for uri in session.published.keys() - {params.uri for params in plans}:
        del session.published[uri]
        none = types.PublishDiagnosticsParams(uri=uri, diagnostics=[])
        session.server.text_document_publish_diagnostics(none)
    for params in plans:
        publish(session, params)


def of_findings(analyses: Sequence[Analysis]) -> dict[str, list[types.Diagnostic]]:
    """By URI. It leaves out plans, which have their own, and files that have not landed."""
    plans = {analysis.document.path for analysis in analyses}
    by_uri = defaultdict[str, list[types.Diagnostic]](list)
    for run in filter(None, (analysis.view.run for analysis in analyses)):
        for found in run.findings:
            if found.path and found.path not in plans and os.path.isfile(found.path):
                by_uri[found.path.as_uri()].append(_of_finding(found))
    return dict(by_uri)


def publish_findings(session: Session, now: _ByUri, before: _ByUri) -> None:
    for uri in {*now, *before}:
        if now.get(uri) != before.get(uri):
            params = types.PublishDiagnosticsParams(uri=uri, diagnostics=now.get(uri, []))
            session.server.text_document_publish_diagnostics(params)


def _of_finding(found: FindingView) -> types.Diagnostic:
    line, kinds = min(found.line, _LAST_LINE), types.DiagnosticSeverity
    start, end = (types.Position(line=at, character=0) for at in (line - 1, line))
    return types.Diagnostic(
        range=types.Range(start=start, end=end),
        message=found.message,
        severity=kinds.Error if found.blocks else kinds.Warning,
        code="finding",
        source="planrun",
    )
