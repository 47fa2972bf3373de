"""Reads the report at the end of an agent's message."""

import json
import re
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from planrun.engine.values import Report

_OPENING = re.compile(r"```planrun-report[ \t]*\r?\n?")
_REPORT = TypeAdapter(Report)
_SUMMARY_LENGTH = 2000


class BadReport(ValueError):
    pass


def read_report(message: str) -> Report | None:
    """The last one counts. None if there is none; `BadReport` if it cannot be understood."""
    openings = list(_OPENING.finditer(message))
    if not openings:
        return None
    try:
        fields, _ = json.JSONDecoder().raw_decode(message[openings[-1].end() :].lstrip())
        if isinstance(fields, dict):
            fields = {name: value for name, value in fields.items() if value is not None}
        report = _REPORT.validate_python(fields)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        where = ".".join(map(str, error["loc"])) or "the report"
        raise BadReport(f"Its report is malformed: {where}: {error['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise BadReport(f"Its report is not valid JSON: {error}.") from None
    summary = report.summary or summarise(message[: openings[-1].start()])
    return replace(report, summary=summary[:_SUMMARY_LENGTH])


def summarise(message: str) -> str:
    """An agent's last paragraph stands in for a summary that it did not give."""
    return message.strip().rpartition("\n\n")[2][-_SUMMARY_LENGTH:]
