"""Judges a command line. Any shell syntax beyond chains and pipes makes it `Use.OTHER`."""

import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from planrun.plan.late_regex import late_regex
from planrun.plan.verification.programs import SEARCHES, Use, use_of

_MAX_LENGTH = 1000
_TOKEN = late_regex(
    r"""\ *+(?:(?:2>&1|[12&]?>\ ?/dev/null)(?![^\ ;|&])|(?P<operator>&&|\|\|?|;)|\#.*+
    |(?P<word>(?>(?:[^\s'"|&;<>(){}`$\\]|\\.|'[^']*+'|"(?>(?:[^"`$\\]|\\.|\$(?=["|\\]))*)")+)))""",
    re.VERBOSE,
)
_QUOTED = late_regex(r"""'[^']*+'|"[^"]*+\"""")
_PLACEHOLDER = late_regex(
    r"<[\w ./|-]++>|(?<!\$)\{\{?[\w -]++\}|(?<!\S)\[[a-zA-Z][\w ./-]*+\]|(?<!/)\.\.\.|…|path/to/"
    r"|\b(?:YOUR|your)[-_]|\b(?:XXX?|xxx)\b"
)


class Simple(NamedTuple):
    """One program with its arguments, and the operator before it."""

    operator: str
    words: list[str]
    negated: bool


def has_placeholder(command: str) -> bool:
    return bool(_PLACEHOLDER.search(_QUOTED.sub("", command[:_MAX_LENGTH])))


@lru_cache(maxsize=4096)
def use_of_command(command: str) -> Use:
    parts = split(command)
    if not parts or has_placeholder(command):
        return Use.OTHER
    uses = [use_of(part.words) for part in parts]
    if Use.OTHER in uses:
        return Use.OTHER
    found = Use.SHOWS
    for part, use in zip(parts, uses, strict=True):
        program = part.words[0]
        if part.negated and use is Use.TESTS:
            return Use.OTHER
        is_forgiven = part.operator == "||" and not use and part.words != ["exit", "1"]
        only_counts = part.operator == "|" and program == "wc" and found is Use.PROBES
        found = Use.SHOWS if is_forgiven or only_counts else max(found, use)
    return found


def searches(command: str) -> bool:
    """Whether it fails when it finds nothing, which may be what its author hopes for."""
    return any(not part.negated and SEARCHES & {*part.words[:2]} for part in split(command))


def split(command: str) -> list[Simple]:
    """Empty if it has a substitution, a variable, a redirection into a file or the like."""
    if len(command) > _MAX_LENGTH or not command.isprintable():
        return []
    parts, at = [Simple("", [], False)], 0
    while at < len(command):
        if (token := _TOKEN.match(command, at)) is None:
            return []
        at, word = token.end(), token["word"]
        if token["operator"]:
            parts.append(Simple(token["operator"], [], False))
        elif word == "!" and not parts[-1].words:
            parts[-1] = parts[-1]._replace(negated=True)
        elif word:
            parts[-1].words.extend(shlex.split(word))
    return parts if all(part.words for part in parts) else []
