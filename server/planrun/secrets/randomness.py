"""Tells a generated value from a word, a name or a version."""

import re
from collections.abc import Iterator

_WORD = re.compile(r"[A-Za-z0-9]{16,}")
_SWITCH = re.compile(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d|(?<=[a-z])[A-Z](?![a-z]{2})")
_SIGN = re.compile(r"[!#$%&*+?@^~]+")
_FEWEST_SWITCHES = 4


def random_words(text: str) -> Iterator[str]:
    """Long runs of letters and digits that keep switching between the two, or between cases."""
    for word in _WORD.findall(text):
        if len(_SWITCH.findall(word)) >= _FEWEST_SWITCHES and not word.startswith("0x"):
            yield word


def looks_random(value: str) -> bool:
    return any(random_words(value))


def is_jumbled(value: str) -> bool:
    """Whether a short value is one that nobody would write by chance, unlike `Test123!`."""
    return len(_SWITCH.findall(value)) + len(_SIGN.findall(value)) >= _FEWEST_SWITCHES - 1
