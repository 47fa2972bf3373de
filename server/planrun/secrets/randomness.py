"""Tells a generated value from a word, a name or a version."""

import re
from collections.abc import Iterator

_WORD = re.compile(r"[A-Za-z0-9]{16,}")
_FEWEST_SWITCHES = 4


def random_words(text: str) -> Iterator[str]:
    """Long runs of letters and digits that keep switching between the two, or between cases."""
    for word in _WORD.findall(text):
        switches = re.findall(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d|(?<=[a-z])[A-Z](?![a-z]{2})", word)
        if len(switches) >= _FEWEST_SWITCHES and not word.startswith("0x"):
            yield word


def looks_random(value: str) -> bool:
    return any(random_words(value))
