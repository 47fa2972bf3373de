"""Reads the report at the end of an agent's message."""

import json
import re
import string
from contextlib import suppress
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from planrun.engine.messages.values import CommentReply, Report

_OPENING = re.compile(r"```planrun-report[ \t]*\r?\n?")
_REPORT, _REPLY = TypeAdapter(Report), TypeAdapter(CommentReply)
_SUMMARY_LENGTH = 2000
_ANSWER_LENGTH = 200_000
_MOST_OPTIONS, _OPTION_LENGTH = 8, 300
_OF_A_SECRET = f"{string.ascii_letters}{string.digits}{string.punctuation}"
"""A text is never cut between these, since a part of a secret would not be masked."""


class BadReport(ValueError):
    """The agent's report is not JSON, or has a field of the wrong type."""


def read_report(message: str, *, keep_answer: bool = False) -> Report:
    """Reads the last report in a message. Every field is optional, and so is the report."""
    openings = list(_OPENING.finditer(message))
    words = message[: openings[-1].start()] if openings else message
    report = _parse(message[openings[-1].end() :]) if openings else Report()
    summary = report.summary or _end_of(words.strip().rpartition("\n\n")[2], _SUMMARY_LENGTH)
    answer = (words.strip(), summary if len(summary) > _SUMMARY_LENGTH else "")
    kept = _end_of("\n\n".join(filter(None, answer)), _ANSWER_LENGTH) if keep_answer else ""
    question, summary = (_start_of(t, _SUMMARY_LENGTH) for t in (report.question.strip(), summary))
    return replace(report, summary=summary, answer=kept, question=question, missing=not openings)


def _start_of(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip(_OF_A_SECRET)


def _end_of(text: str, length: int) -> str:
    return text if len(text) <= length else text[-length:].lstrip(_OF_A_SECRET)


def _replies(given: object) -> list[CommentReply]:
    """Agents also use this name for remarks of their own, which spoil no report."""
    replies = []
    for each in given if isinstance(given, list) else []:
        with suppress(ValidationError):
            replies.append(_REPLY.validate_python(each))
    return replies


def _options(given: object) -> list[str]:
    """A question is worth showing whatever form its options have, such as labelled objects."""
    listed = given if isinstance(given, list) else [given]
    parts = (each.values() if isinstance(each, dict) else [each] for each in listed)
    texts = (_start_of(": ".join(map(str, each)).strip(), _OPTION_LENGTH) for each in parts)
    return list(dict.fromkeys(filter(None, texts)))[:_MOST_OPTIONS]


def _parse(text: str) -> Report:
    try:
        fields, _ = json.JSONDecoder().raw_decode(text.lstrip())
        if isinstance(fields, dict):
            fields = {name: value for name, value in fields.items() if value is not None}
            fields["options"] = _options(fields.get("options", []))
            fields["comments"] = _replies(fields.get("comments"))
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
