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
_MOST_OPTIONS, _OPTION_LENGTH = 8, 300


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
    question = report.question.strip()[:_SUMMARY_LENGTH]
    if question and not report.falls_short:
        # It has done the work all the same, so nothing waits. A person still reads this.
        summary, question = (
            f"{summary[: _SUMMARY_LENGTH // 2]} It also asks: {question}".strip(),
            "",
        )
    summary = summary[:_SUMMARY_LENGTH]
    return replace(report, summary=summary, answer=kept, question=question, missing=not openings)


def _options(given: object) -> list[str]:
    """A question is worth showing whatever form its options have, such as labelled objects."""
    listed = given if isinstance(given, list) else [given]
    parts = (each.values() if isinstance(each, dict) else [each] for each in listed)
    texts = (": ".join(map(str, each)).strip()[:_OPTION_LENGTH] for each in parts)
    return list(dict.fromkeys(filter(None, texts)))[:_MOST_OPTIONS]


def _parse(text: str) -> Report:
    try:
        fields, _ = json.JSONDecoder().raw_decode(text.lstrip())
        if isinstance(fields, dict):
            fields = {name: value for name, value in fields.items() if value is not None}
            fields["options"] = _options(fields.get("options", []))
            if fields.get("question"):
                fields.setdefault("status", "question")
        report = _REPORT.validate_python(fields)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        where = ".".join(map(str, error["loc"])) or "the report"
        raise BadReport(f"Its report is malformed: {where}: {error['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise BadReport(f"Its report is not valid JSON: {error}.") from None
    return replace(report, says_done=fields.get("status") == "done")
