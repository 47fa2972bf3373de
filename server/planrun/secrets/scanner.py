"""Finds and masks secrets: those that look like one, and the values that a run was given."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planrun.secrets import patterns

MASK = "[masked]"

_SECRET_NAME = re.compile(rf"^(?!.*publi(c|shable)).*{patterns.SECRET_WORD}", re.IGNORECASE)
_ENDS_SECRETLY = re.compile(rf"{patterns.SECRET_WORD}[\d_]*$", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?i)x{8}|0{8}|example|your[-_ ]|change.?(me|this|in)|placeholder|^[ACGTN]+$"
)
"""Also a stretch of DNA, which can start like an AWS key."""
_SETTING = re.compile(r"""([\w.-]{1,80})["']?[ \t]*[=:][ \t]*(?:"(.*?)"|'(.*?)'|(\S+))""")
_URL_PASSWORD = re.compile(r"://[^:/\s]*:([^@/\s]+)@")
_RANDOM_WORD = re.compile(r"(?<![\w+-])(?=[\w+-]*\d)(?=[\w+-]*[A-Za-z])[\w+-]{16,}")
_ORDINARY = re.compile(
    r"(?i)[\d.]+|[~.]?/.*|\$.*|[a-z]{,7}|password|postgres(ql)?|changeme|(dis|en)abled|required"
)
"""Masking these would garble ordinary words, and hide nothing."""
_SHORTEST_MASKED, _SHORTEST_UNMISTAKABLE = 6, 12
_LARGEST_SOURCE_BYTES = 100_000


class Secret(NamedTuple):
    kind: str
    """In words, such as "a GitHub token"."""
    value: str
    line: int


class Scanner:
    def __init__(self, environment: Mapping[str, str], files: Iterable[Path]) -> None:
        """Learns the secret-looking values of the variables, and of settings in `files`."""
        texts = [_text_of(file) for file in files]
        in_files = (each for text in texts for each in _SETTING.findall(text))
        settings = [*environment.items(), *((name, "".join(forms)) for name, *forms in in_files)]
        self._names = {
            secret: name
            for name, value in settings
            for secret in _secrets_of(name, value.strip())
            if len(secret) >= _SHORTEST_MASKED and not _ORDINARY.fullmatch(secret)
        }
        self._values = {*self._names, *(w for text in texts for w in _RANDOM_WORD.findall(text))}

    def secrets_in(self, text: str) -> Iterator[Secret]:
        """Only those that leave little doubt, since finding one keeps a file out of a commit."""
        return _as_secrets(text, self._matches(text, only_unmistakable=True))

    def values_in(self, text: str) -> Iterator[Secret]:
        """As `secrets_in`, but only the values that this scanner has learnt."""
        return _as_secrets(text, self._places_of_values(text, only_unmistakable=True))

    def mask(self, text: str, *, public: str = "", only_unmistakable: bool = False) -> str:
        """What the text `public` holds too is no secret, and stays."""
        parts, done = [], 0
        for _, start, end in sorted(self._matches(text, only_unmistakable), key=lambda m: m.start):
            if text[start:end] not in public:
                parts += [text[done:start], MASK] if start >= done else []
                done = max(done, end)
        return "".join([*parts, text[done:]])

    def _matches(self, text: str, only_unmistakable: bool) -> Iterator[patterns.Match]:
        yield from patterns.matches(text, only_unmistakable=only_unmistakable)
        yield from self._places_of_values(text, only_unmistakable)

    def _places_of_values(self, text: str, only_unmistakable: bool) -> Iterator[patterns.Match]:
        for value in (value for value in self._values if value in text):
            is_sure = value in self._names and len(value) >= _SHORTEST_UNMISTAKABLE
            kind = f"the value of {self._names[value]}" if is_sure else None
            if kind or not only_unmistakable:
                places = re.finditer(re.escape(value), text)
                yield from (patterns.Match(kind, *place.span()) for place in places)


def _as_secrets(text: str, matches: Iterable[patterns.Match]) -> Iterator[Secret]:
    for kind, start, end in matches:
        if not _PLACEHOLDER.search(text[start : min(end, start + 100)]):
            yield Secret(kind or "", text[start:end].strip(), text.count("\n", 0, start) + 1)


def _secrets_of(name: str, value: str) -> list[str]:
    in_a_url: list[str] = _URL_PASSWORD.findall(value)
    # `AUTH_PROVIDER` holds no secret, and `SECRET_KEY_BASE` does.
    fits = _SECRET_NAME.match(name) and (_ENDS_SECRETLY.search(name) or looks_random(value))
    return [value] if fits and "://" not in value else in_a_url


def looks_random(value: str) -> bool:
    return any(len(re.findall(r"\d", word)) > 2 for word in _RANDOM_WORD.findall(value))


def _text_of(file: Path) -> str:
    """Empty if it is large or cannot be read, in which case no worker has read it either."""
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= _LARGEST_SOURCE_BYTES:
            return file.read_text(errors="replace")
    return ""
