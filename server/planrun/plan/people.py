"""Telling a person's work by its words, since no dialect has a mark for it."""

import re

from planrun.plan.inline import CODE_SPAN

_WORDS = (
    r"\(manual\)|\bmanual (?:smoke(?: test)?|test(?:s|ing)?|verification|QA)\b"
    r"|\b(?:test|verify) manually\b|^\W*+manually (?:test|verify)\b|^手動(?:検証|テスト|確認)"
)
_ANYWHERE = re.compile(_WORDS, re.IGNORECASE)
_WHOLE_TITLE = re.compile(rf"(?:(?:phase )?[\d.]++\W*+)?(?:{_WORDS})\W*+(?:\(.*)?", re.IGNORECASE)


def is_for_a_person(text: str) -> bool:
    may_be = "manual" in text.lower() or "手動" in text
    return may_be and bool(_ANYWHERE.search(CODE_SPAN.sub("", text)))


def holds_a_persons_work(group_title: str) -> bool:
    """`Manual testing` does; `Unit and manual testing` holds an agent's work too."""
    return bool(_WHOLE_TITLE.fullmatch(group_title[:200]))
