"""Gives the editor a plan's diagnostics, whenever they differ from those that it has."""

from collections.abc import Sequence

from lsprotocol import types

from planrun.lsp.convert import Converter
from planrun.lsp.session import Analysis, Session


def publish(session: Session, analysis: Analysis) -> None:
    document = analysis.document
    found = list(map(Converter(session, document).diagnostic, analysis.diagnostics))
    params = types.PublishDiagnosticsParams(
        uri=document.uri, version=document.version, diagnostics=found
    )
    if session.published.get(document.uri) != params:
        session.published[document.uri] = params
        session.server.text_document_publish_diagnostics(params)


def publish_only(session: Session, analyses: Sequence[Analysis]) -> None:
    """Takes back those of every other file."""
    for uri in session.published.keys() - {analysis.document.uri for analysis in analyses}:
        del session.published[uri]
        none = types.PublishDiagnosticsParams(uri=uri, diagnostics=[])
        session.server.text_document_publish_diagnostics(none)
    for analysis in analyses:
        publish(session, analysis)
