"""Tells a repository's own projects from its examples, fixtures and vendored code."""

import re

_NEVER = re.compile(
    r"[._].*|\{\{.*|.*[-_.](examples?|fixtures?)|(examples?|samples?|fixtures?|test[-_]?data)"
    r"|examples?[-_].*|vendor(ed)?|(third|3rd)[-_]?party|node_modules|bower_components"
    r"|site-packages|venv|Pods",
    re.IGNORECASE,
)
_HOLDS_OTHERS = re.compile(
    r"templates?|starters|extern(al)?s?|deps|specs?|tests?|testing|demos|playgrounds|archived?",
    re.IGNORECASE,
)
_BESIDE = re.compile(
    r"docs?|bench(es|marks?)?|fuzz|e2e|(e2e|integration|smoke)[-_]?tests?|tests?[-_](e2e|apps?)"
    r"|demo|playground|template|tests?|android|ios",
    re.IGNORECASE,
)
_AMONG_OWN = re.compile(
    r"(^|/)(packages|apps|libs|services|crates|modules)/(vendor|android|ios|tests?)$"
)
"""There such a name is that of a part of the product."""


def is_foreign(folder: str) -> bool:
    """Whether a project there is somebody else's, or only material for the repository's own."""
    *above, _ = parts = _AMONG_OWN.sub("", folder).split("/")
    return any(map(_NEVER.fullmatch, parts)) or any(map(_HOLDS_OTHERS.fullmatch, above))


def is_beside(folder: str) -> bool:
    """Whether a project there counts only in a repository that has no other tests."""
    return any(map(_BESIDE.fullmatch, _AMONG_OWN.sub("", folder).split("/")))
