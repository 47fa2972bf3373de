"""Reads what the words around a command expect of it."""

import re

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.inline import CODE_SPAN
from planrun.plan.verification.commands import searches

_NOT_MEANT = late_regex(
    r"\b(?:no|0|zero|without|not|never|fix(?: any| all)?)(?: [\w/-]++){0,3}? "
    r"(?:fail\w*+|errors?)(?:(?:,| or| and) (?:fail\w*+|errors?))?"
    r"|\b(?:if|previously|formerly|was|were)\b[^.;]*+|\bfail\w*+[:=] ?0",
    re.IGNORECASE,
)
_FAILS = late_regex(
    r"\b(?:fail(?:s|ed|ing|ures?)?|(?-i:RED)|(?:is|are|be|goes) red|non-?zero|falla\w*+|falha\w*+"
    r"|échou\w*+|fehlschl\w*+|(?:exits?|returns?)(?: with)?(?: code| status)?:? [1-9]\d?\b)\b"
    r"|(?:\bnot|n't) (?:yet )?(?:pass|compile|build)\b|失败|失敗|пада",
    re.IGNORECASE,
)
_ERRS = late_regex(
    r"errors?\b|exception\b|\b(?:red|undefined|panics?|cannot find|no such)\b"
    r"|\bnot (?:defined|found)\b",
    re.IGNORECASE,
)
_PASSES = late_regex(
    r"\W*+(?:(?:all|\d++) (?:\w++ ){0,3}?)?(?:pass|ok\b|green|succe)", re.IGNORECASE
)
_SOME_FAIL = late_regex(r"\b(?:except|but|still|[1-9]\d*+) (?:\S++ ){0,4}?fail", re.IGNORECASE)
_FINDS_NOTHING = late_regex(
    r"\b(?:no|not|none|nothing|empty|zero|0(?!\.)|absent|gone|removed|deleted|only|without)\b|n't\b",
    re.IGNORECASE,
)
_IS_UNLIKE = late_regex(r"(?:\bnot|n't|\bno longer) exists?\b|\bshows? the diff", re.IGNORECASE)
_EXITS_0 = late_regex(r"\bexits?(?: with)?(?: code| status)?:? 0", re.IGNORECASE)
_NOT_ALWAYS = late_regex(
    r"\b(?:do not|don't|never|no need to) (?:run|use)\b|\boptional(?:ly)?\b|\bmanual(?:ly)?\b"
    r"|\bif (?:\w++ ){0,3}?(?:installed|available|present|applicable|configured|needed)\b",
    re.IGNORECASE,
)


def must_pass(command: str, around: str, expected: str) -> bool:
    """`around` is the sentence or step that gives it, and `expected` its `Expected:` line."""
    around, expected = CODE_SPAN.sub("", around[:1000]), expected[:1000]
    if _NOT_ALWAYS.search(around):
        return False
    said = _NOT_MEANT.sub("", expected)
    if _PASSES.match(said):
        succeeds = not _SOME_FAIL.search(said)
    else:
        # A search may well be for the word "error".
        errs = _ERRS.search(said) and not searches(command)
        succeeds = not (errs or _FAILS.search(_NOT_MEANT.sub("", f"{around}. {expected}")))
    if command.startswith(("test -", "[ -", "diff ")) and _IS_UNLIKE.search(expected):
        return False
    hoped = _EXITS_0.sub("", f"{around} {expected}")
    return succeeds and not (searches(command) and _FINDS_NOTHING.search(hoped))
