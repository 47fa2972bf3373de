"""The orders in a line of a plan: its clauses, each of which starts with its verb."""

import re
from collections.abc import Iterator, Sequence

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.inline import CODE_SPAN

COMMIT = (
    r"(?>(?:(?:git|final|make|create|do|hacer|haz|fazer|faire|änderungen|сделать|a|the|un|el|o) )*)"
    r"(?:comm?it(?:ten|ter|ar|tear|ear)?(?![\w-])|(?:за)?коммит\w*+|(?:変更を)?コミット|提交|커밋"
    r"|confirmar (?:los )?cambios)"
)
"""The verb, in the languages that plans are written in."""

_MARKUP = late_regex(r"\*\*|</?[A-Za-z][\w-]*+(?: [\w-]++=[^<>]*+)?>")
_LABELS = late_regex(
    r"(?>(?:[\s>#*+|-]++|\[[^\]\n]{0,6}\]\*?|\(P\)|[A-Z]{0,5}-?\d++(?>(?:\.\d++)*)[a-z]?[.):]?(?=\s)"
    r"|[^\W\d]{1,12}+ ?\d++(?>(?:\.\d++)*)[a-z]?\w? ?[:：.)–—-]|(?i:(?:sub)?task|todo|content):"
    r"|[^\w\s`\"'(]++)*)"
)
_SENTENCE_END = late_regex(rf"{CODE_SPAN.pattern}|(?P<end>[.;!?] ++| \| |[。；])")
_CLAUSE_END = late_regex(
    rf"{CODE_SPAN.pattern}|\([^()]*+\)|\"[^\"]*+\""
    r"|(?P<end>,? (?:and then|and|then|finally|&|\+|→|y|e|i|et|und|и) |, |して|[并和と、，])",
    re.IGNORECASE,
)
_OPENER = late_regex(r"(?>(?:(?:then|finally|now|next|also|please|first),? )+)", re.IGNORECASE)
_COMMIT = late_regex(COMMIT, re.IGNORECASE)
_LONGEST = 1000


def mentions(text: str, words: Sequence[str]) -> bool:
    """A cheap test that spares most texts the patterns."""
    return any(map(text.lower().__contains__, words))


def unlabelled(text: str) -> str:
    """On one line, without its bullet, box, number, `Step 2:`, bold and XML tags."""
    text = " ".join(_MARKUP.sub(lambda found: " " * (found[0] != "**"), text[:_LONGEST]).split())
    labels = _LABELS.match(text)
    return text[labels.end() if labels else 0 :]


def sentences(text: str) -> list[list[str]]:
    """Each sentence, as its clauses."""
    return [
        [_without_opener(clause) for clause in _split(_CLAUSE_END, _without_opener(sentence))]
        for sentence in _split(_SENTENCE_END, unlabelled(text))
    ]


def clauses(text: str) -> list[str]:
    return [clause for sentence in sentences(text) for clause in sentence]


def asks_to_commit(text: str) -> bool:
    """Whether any of its clauses starts with the verb."""
    return any(map(_COMMIT.match, clauses(text)))


def _split(separator: re.Pattern[str], text: str) -> Iterator[str]:
    start = 0
    for found in separator.finditer(text):
        if found["end"]:
            yield text[start : found.start()]
            start = found.end()
    if rest := text[start:].rstrip(".:： "):
        yield rest


def _without_opener(text: str) -> str:
    opener = _OPENER.match(text)
    return text[opener.end() if opener else 0 :].strip()
