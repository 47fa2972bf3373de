"""Reads the report at the end of an agent's message."""

import json
import re
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from planrun.engine.messages.values import Report

_OPENING = re.compile(r"```planrun-report[ \t]*\r?\n?")
_REPORT = TypeAdapter(Report)
_SUMMARY_LENGTH = 2000
_ANSWER_LENGTH = 200_000


class BadReport(ValueError):
    """The agent's report is not JSON, or has a field of the wrong type."""


def read_report(message: str, *, keep_answer: bool = False) -> Report:
    """Reads the last report in a message. Every field is optional, and so is the report."""
    openings = list(_OPENING.finditer(message))
    words = message[: openings[-1].start()] if openings else message
    report = _parse(message[openings[-1].end() :]) if openings else Report()
    summary = report.summary or words.strip().rpartition("\n\n")[2][-_SUMMARY_LENGTH:]
    answer = (words.strip(), summary if len(summary) > _SUMMARY_LENGTH else "")
    kept = "\n\n".join(filter(None, answer))[-_ANSWER_LENGTH:] if keep_answer else ""
    return replace(report, summary=summary[:_SUMMARY_LENGTH], answer=kept)


def _parse(text: str) -> Report:
    try:
        fields, _ = json.JSONDecoder().raw_decode(text.lstrip())
        if isinstance(fields, dict):
            fields = {name: value for name, value in fields.items() if value is not None}
        report = _REPORT.validate_python(fields)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        where = ".".join(map(str, error["loc"])) or "the report"
        raise BadReport(f"Its report is malformed: {where}: {error['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise BadReport(f"Its report is not valid JSON: {error}.") from None
    return replace(report, says_done=fields.get("status") == "done")
