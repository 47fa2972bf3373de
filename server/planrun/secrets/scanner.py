"""Finds and masks secrets: those that look like one, and the values that a run was given."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planrun.secrets import patterns
from planrun.secrets.randomness import is_jumbled, looks_random, random_words

MASK = "[masked]"

_SECRET_NAME = re.compile(patterns.SECRET_WORD, re.IGNORECASE)
_ENDS_SECRETLY = re.compile(rf"{patterns.SECRET_WORD}[\d_]*$", re.IGNORECASE)
_PUBLIC_NAME = re.compile(r"publi(c|shable)|(id|sha|hash|commit)$", re.IGNORECASE)
_OF_AN_IDENTIFIER = re.compile(
    r"(?i)(?<![a-z])(sha\d*|md5|(check)?sum|digest|fingerprint|version|rev(ision)?|ref|tag|branch"
    r"|build|release|ids?|name|host(name)?|user(name)?|account|project|bucket)$"
)
_ONE_TOKEN = re.compile(r"(?![0-9a-f]{40}$|[0-9a-f]{64}$)([A-Za-z]{1,12}[_-]){0,2}[^\W_]{20,}=*")
"""Not a commit's id or a SHA-256, which variables of any name hold."""
_SETTING = re.compile(r"""([\w.-]{1,80})["']?[ \t]*[=:][ \t]*(?:"(.*?)"|'(.*?)'|(\S+))""")
_URL_PASSWORD = re.compile(r"://[^:/\s]{0,100}:([^@/\s]{1,200})@")
_URL_USER = re.compile(r"://(\w{20,200})@")
_ASSIGNED = re.compile(
    rf"""(?:{patterns.STRONG_WORD}|(?<=")auth(?="))["']?[ \t]*[=:][ \t]*["']?"""
    r"([\w+/=-]{20,200})(?![\w.(\[])",
    re.IGNORECASE,
)
_ORDINARY = re.compile(
    r"(?i)[\d.]+|[~.]?/.*|\$.*|[a-z]{,7}|password|postgres(ql)?|changeme|(dis|en)abled|required"
)
"""Masking these would garble ordinary words, and hide nothing."""
_UNMISTAKABLE = re.compile(r"(?s)(?=.*\d)(?=.*[A-Za-z]).{8,}|.{16,}")
_PLACEHOLDER = re.compile(
    r"(?i)x{8}|0{8}|example|your[-_ ]|change.?(me|this|in)|placeholder|^[ACGTN]+$"
)
"""Also a stretch of DNA, which can start like an AWS key."""
_SHORTEST_MASKED = 6
_SHORTEST_INSIDE_A_WORD = 8
"""A shorter value turns up by chance inside the hashes of a lock file."""
_LARGEST_SOURCE_BYTES = 100_000


class Secret(NamedTuple):
    kind: str
    """In words, such as "a GitHub token"."""
    value: str
    line: int


class Scanner:
    def __init__(self, environment: Mapping[str, str], files: Iterable[Path]) -> None:
        """Learns the secret-looking values of the variables, and of the settings in `files`."""
        texts = [_text_of(file) for file in files]
        self._sources = [*texts, *environment.values()]
        found = (each for text in texts for each in _SETTING.findall(text))
        in_files = [(name, "".join(forms)) for name, *forms in found]
        # In a file of secrets, what is random is one, whatever its name.
        named = [(name, word) for name, value in in_files for word in random_words(value)]
        for name, value in (*environment.items(), *in_files):
            named += ((name, secret) for secret in _secrets_of(name, value.strip()))
        self._kinds: dict[str, str | None] = {w: None for t in texts for w in random_words(t)}
        for name, value in named:
            is_worth_it = len(value) >= _SHORTEST_MASKED and not _ORDINARY.fullmatch(value)
            if is_worth_it and not _PUBLIC_NAME.search(name):
                is_sure = _UNMISTAKABLE.fullmatch(value) or is_jumbled(value)
                self._kinds[value] = f"the value of {name}" if is_sure else None
                # A log indents each line. Different keys can share one, so it keeps no file out.
                self.also_mask(line.strip() for line in value.splitlines() if looks_random(line))

    @property
    def values(self) -> list[str]:
        """The secrets that it has learnt."""
        return list(self._kinds)

    def also_mask(self, values: Iterable[str]) -> None:
        for value in values:
            self._kinds.setdefault(value, None)

    def was_given(self, secret: Secret) -> bool:
        """Whether a variable or a file holds the secret, under whatever name."""
        lines = [line.strip() for line in re.split(r"\n|\\[rn]", secret.value)]
        return any(all(line in source for line in lines) for source in self._sources)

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
        for value, kind in self._kinds.items():
            if (kind or not only_unmistakable) and value in text:
                pattern = re.escape(value)
                if only_unmistakable and len(value) < _SHORTEST_INSIDE_A_WORD:
                    pattern = rf"(?<![^\W_]){pattern}(?![^\W_])"
                places = re.finditer(pattern, text)
                yield from (patterns.Match(kind, *place.span()) for place in places)


def assigned_secrets(text: str) -> Iterator[Secret]:
    """Random values that are given as a token or a password. Tests are full of made-up ones."""
    found = (each for pattern in (_ASSIGNED, _URL_PASSWORD) for each in pattern.finditer(text))
    spans = (each.span(1) for each in found if looks_random(each[1]))
    return _as_secrets(text, (patterns.Match("a token or password", *span) for span in spans))


def _as_secrets(text: str, matches: Iterable[patterns.Match]) -> Iterator[Secret]:
    for kind, start, end in matches:
        if not _PLACEHOLDER.search(text[start : min(end, start + 100)]):
            yield Secret(kind or "", text[start:end].strip(), text.count("\n", 0, start) + 1)


def _secrets_of(name: str, value: str) -> list[str]:
    in_a_url = [*_URL_PASSWORD.findall(value), *filter(looks_random, _URL_USER.findall(value))]
    if _ONE_TOKEN.fullmatch(value) and looks_random(value) and not _OF_AN_IDENTIFIER.search(name):
        return [value]
    # `AUTH_PROVIDER` holds no secret, and `SECRET_KEY_BASE` does.
    fits = _SECRET_NAME.search(name) and (_ENDS_SECRETLY.search(name) or looks_random(value))
    return [value] if fits and "://" not in value else in_a_url


def _text_of(file: Path) -> str:
    """Empty if it is large or cannot be read, in which case no worker has read it either."""
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= _LARGEST_SOURCE_BYTES:
            return file.read_text(errors="replace")
    return ""
