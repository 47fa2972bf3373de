"""Recognises a person's tasks and steps by their words, since few dialects have a mark for them."""

import re

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.inline import CODE_SPAN

_WORDS = (
    r"\(manual\)|\bmanual (?:smoke(?: test)?|test(?:s|ing)?|verification|QA)\b"
    r"|\b(?:test|verify) manually\b|^\W*+manually (?:test|verify)\b|^手動(?:検証|テスト|確認)"
)
_FURTHER_WORDS = (
    r"\b(?:manual|human) (?:checks?|validation|review|acceptance|e2e|ui test\w*|browser test\w*)"
    r"(?=\W*+$|\s*+[:(–—-]| (?:of|on|in|that|with|by|for|steps|required|only)\b)"
    r"|\bhuman (?:verification|testing)\b|(?:manual|human)[*_]*+[:\]]|\((?:human|by hand)\)"
    r"|\b(?:check|confirm) manually\b|manually (?:test|verif|check|confirm|validat)\w*+"
    r"|ask the user to (?:confirm|verify|test|check) (?:that|it|the)\b"
    r"|(?:merge|review) (?:the )?(?:PR|pull request)\W*+$|get (?:the )?(?:PR|pull request) approved"
    r"|\b(?:pruebas?|testes?|test|verifica\w++|vérifications?|validaci[oó]n|validação)"
    r" manu[ae]l\w*+"
    r"|\btestes manuais\b|\b(?:probar|verificar|testar|tester|vérifier) manu[ae]l\w*ment"
    r"|\bmanuell(?:e[rs]?)? (?:test|prüf|verifi|überprüf)\w*+|\btesty? (?:manualn|ręczn)\w++"
    r"|\bручн\w++ (?:провер|тест|smoke)\w*+|\bпроверить вручную"
    r"|手動で?(?:検証|テスト|確認|測試|驗證)|(?:手动|人工)(?:测试|验证|检查)"
    r"|수동 ?(?:테스트|검증|확인)"
)
# "Write tests so that no manual testing is needed" only speaks of a person's work.
_MAKING = late_regex(
    r"\W*+(add|write|replace|automate|implement|create|document|remove)\b", re.IGNORECASE
)
_NUMBER = r"\W*+(?:(?:phase |step |level )?[\d.]++\W*+)?(?:(?:local|final|quick) )?"
_ANYWHERE = late_regex(_WORDS, re.IGNORECASE)
_FURTHER = late_regex(rf"{_NUMBER}(?:[^\W\d]++ [\d.]++\W++)?(?:{_FURTHER_WORDS})", re.IGNORECASE)
_ASIDE = late_regex(r"\((?:human|by hand)\)|\b(?:check|confirm) manually\b", re.IGNORECASE)
_WHOLE_TITLE = late_regex(rf"(?:(?:phase )?[\d.]++\W*+)?(?:{_WORDS})\W*+(?:\(.*)?", re.IGNORECASE)
_CAPTION = late_regex(
    rf"{_NUMBER}(?:{_WORDS}|{_FURTHER_WORDS}|manual|verification \(manual)"
    r"(?: steps| checklist| plan| required| only)?\W*+(?:\(.*)?",
    re.IGNORECASE,
)
_CHECKPOINT = late_regex(
    r"\buser manual verification\b(?! (?:page|screen|flow|form|step))"
    r"|^\W*+(?:(?:human|manual|blocking|user) checkpoint\b|checkpoint\W++(?:human|blocking)\b"
    r"|(?:checkpoint\W++)?(?:(?:stop|pause)\W++(?:and )?)?(?:wait|pause) for (?:the )?"
    r"(?:user|human)(?:'s)? (?:approval|confirmation|review|sign.off)"
    r"(?=\W*+$|\s*+[:(–—-]| before (?:proceeding|continuing|moving|going|starting|phase)))",
    re.IGNORECASE,
)


def is_manual(text: str, literal: bool = False) -> bool:
    text = CODE_SPAN.sub("", text)
    if "(manual)" in text.lower() or (_ANYWHERE.search(text) and not _MAKING.match(text)):
        return True
    return not literal and bool(_FURTHER.match(text[:200]) or _ASIDE.search(text))


def is_manual_group(group_title: str) -> bool:
    """True for `Manual testing`, but not for `Unit and manual testing`."""
    return bool(_WHOLE_TITLE.fullmatch(group_title[:200]))


def is_manual_caption(caption: str) -> bool:
    """Whether a heading or a label, such as `Manual Verification:`, is above a person's work."""
    return bool(_CAPTION.fullmatch(caption[:200]))


def is_blocking_checkpoint(title: str) -> bool:
    """Whether a task's title asks that the run wait there for a person."""
    return bool(_CHECKPOINT.search(title[:200])) and not _MAKING.match(title)
