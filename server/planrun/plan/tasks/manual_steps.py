"""Recognises manual tasks and steps by their words, since no dialect has a mark for them."""

import re

from planrun.plan.markdown.inline import CODE_SPAN

_WORDS = (
    r"\(manual\)|\bmanual (?:smoke(?: test)?|test(?:s|ing)?|verification|QA)\b"
    r"|\b(?:test|verify) manually\b|^\W*+manually (?:test|verify)\b|^手動(?:検証|テスト|確認)"
)
_ANYWHERE = re.compile(_WORDS, re.IGNORECASE)
# "Write tests so that no manual testing is needed" only speaks of a person's work.
_MAKING = re.compile(
    r"\W*+(add|write|replace|automate|implement|create|document|remove)\b", re.IGNORECASE
)
_WHOLE_TITLE = re.compile(rf"(?:(?:phase )?[\d.]++\W*+)?(?:{_WORDS})\W*+(?:\(.*)?", re.IGNORECASE)


def is_manual(text: str) -> bool:
    text = CODE_SPAN.sub("", text)
    return "(manual)" in text.lower() or bool(_ANYWHERE.search(text) and not _MAKING.match(text))


def is_manual_group(group_title: str) -> bool:
    """True for `Manual testing`, but not for `Unit and manual testing`."""
    return bool(_WHOLE_TITLE.fullmatch(group_title[:200]))
