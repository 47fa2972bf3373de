"""Recognises a person's tasks and steps by their words, since few dialects have a mark for them."""

import re

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.inline import CODE_SPAN

_ACTIVITY = r"\bmanual (?:smoke(?: test)?|test(?:s|ing)?|verification|QA)\b"
# "Verify manually entered codes" is about the codes.
_MANUALLY = r"manually\b(?![ -](?!need)\w{2,}ed\b)"
_ORDERS = (
    rf"\(manual\)|\b(?:test|verify) {_MANUALLY}|^\W*+manually (?:test|verify)\b"
    r"|^手動(?:検証|テスト|確認)"
)
_WORDS = f"{_ACTIVITY}|{_ORDERS}"
# After an activity, these make it the name of a piece of software.
_THING = (
    r"[ -](?:runner|harness|framework|tool(?:ing)?|helper|fixture|page|screen|form|dialog|modal"
    r"|button|widget|flag|option|mode|endpoint|API|module|component|service|handler|queue|job"
    r"|workflow|template|generator|parser)s?\b"
)
_FURTHER_WORDS = (
    r"\b(?:manual|human) (?:checks?|validation|review|acceptance|e2e|ui test\w*|browser test\w*)"
    r"(?=\W*+$|\s*+[:(–—-]| (?:of|on|in|that|with|by|for|steps|required|only)\b)"
    rf"|\bhuman (?:verification|testing)\b(?!{_THING})|(?:manual|human)[*_]*+[:\]]"
    rf"|\((?:human|by hand)\)|\b(?:check|confirm) {_MANUALLY}"
    r"|manually (?:test|verif|check|confirm|validat)\w*+"
    r"|ask the user to (?:confirm|verify|test|check) (?:that|it|the)\b"
    r"|(?:merge|review) (?:the )?(?:PR|pull request)\W*+$|get (?:the )?(?:PR|pull request) approved"
    # "Test manual override" is English.
    r"|(?!test manual (?!(?:de|del|en|con|para|sobre)\b)\w)"
    r"\b(?:pruebas?|testes?|test|verifica\w++|vérifications?|validaci[oó]n|validação)"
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
_CHANGING = late_regex(
    rf"{_MAKING.pattern}|\W*+(?:fix|repair|debug|update|change|edit|refactor|rewrite|rename|move"
    r"|migrate|port|convert|turn|delete|drop|extend|improve|simplify|speed up|build|make(?! sure)"
    r"|support|enable|disable|allow|prevent|handle|generate|describe|draft|prepare|reduce"
    r"|eliminate)\b",
    re.IGNORECASE,
)
_DOING = late_regex(
    r"(?:^\W*+|(?:,|\band|\bthen) )(?:re-?)?(?:run|do|perform|conduct|execute|complete|finish"
    r"|repeat|pass|follow|carry out|\w++ through|verify|confirm|validate|sign.off|get|request|ask"
    r"|wait|record|ensure|make sure)\b"
    r"|\b(?:by|via|with|through|needs?|requires?|then)(?: an?(?: \w++)?)? $",
    re.IGNORECASE,
)
_AN_OBJECT = late_regex(r"\w (?:the|our|its) (?:[\w-]++ )?$", re.IGNORECASE)
_CLAUSE_START = late_regex(r"[:;()\[\]—–]|[.-] ")
_NAMED = late_regex(rf"{_ACTIVITY}(?P<thing>{_THING})?", re.IGNORECASE)
_NUMBER = r"\W*+(?:(?:phase |step |level )?[\d.]++\W*+)?(?:(?:local|final|quick) )?"
_ORDERED = late_regex(_ORDERS, re.IGNORECASE)
_FURTHER = late_regex(rf"{_NUMBER}(?:[^\W\d]++ [\d.]++\W++)?(?:{_FURTHER_WORDS})", re.IGNORECASE)
_ASIDE = late_regex(rf"\((?:human|by hand)\)|\b(?:check|confirm) {_MANUALLY}", re.IGNORECASE)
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
    is_asked = _ORDERED.search(text) or any(map(_is_to_be_done, _NAMED.finditer(text)))
    if "(manual)" in text.lower() or (is_asked and not _MAKING.match(text)):
        return True
    return not literal and bool(_FURTHER.match(text[:200]) or _ASIDE.search(text))


def _is_to_be_done(activity: re.Match[str]) -> bool:
    """True for `Run the manual tests`, but not for `Fix the manual test runner`."""
    before = activity.string[max(0, activity.start() - 200) : activity.start()]
    clause = _CLAUSE_START.split(before)[-1]
    doing, changing = _DOING.search(clause), _CHANGING.match(clause)
    if doing and not changing:
        return True
    # "Fix it and run the manual tests" asks for both.
    is_added = doing is not None and doing[0].lower().startswith((",", "and", "then"))
    return is_added or not (changing or activity["thing"] or _AN_OBJECT.search(clause))


def is_manual_group(group_title: str) -> bool:
    """True for `Manual testing`, but not for `Unit and manual testing`."""
    return bool(_WHOLE_TITLE.fullmatch(group_title[:200]))


def is_manual_caption(caption: str) -> bool:
    """Whether a heading or a label, such as `Manual Verification:`, is above a person's work."""
    return bool(_CAPTION.fullmatch(caption[:200]))


def is_blocking_checkpoint(title: str) -> bool:
    """Whether a task's title asks that the run wait there for a person."""
    return bool(_CHECKPOINT.search(title[:200])) and not _MAKING.match(title)
