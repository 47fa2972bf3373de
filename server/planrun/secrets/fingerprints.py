"""Lets a process find secrets in a text, though only another process was given them."""

import os
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from msgspec import Struct, field

_DIGEST_BYTES = 4
"""Enough to find a value in a text, and too few to tell a long one from countless others."""


class Fingerprints(Struct, frozen=True):
    salt: bytes = field(default_factory=lambda: os.urandom(16))
    known: frozenset[tuple[int, bytes]] = frozenset()
    """The length and the digest of each value."""

    def adding(self, values: Iterable[str]) -> "Fingerprints":
        new = {(len(value), self._digest(value)) for value in values}
        return Fingerprints(self.salt, self.known | new)

    def values_in(self, text: str) -> Iterator[str]:
        for length in {length for length, _ in self.known}:
            parts = {text[start : start + length] for start in range(len(text) - length + 1)}
            yield from (part for part in parts if (length, self._digest(part)) in self.known)

    def _digest(self, value: str) -> bytes:
        data = value.encode(errors="replace")
        return blake2b(data, digest_size=_DIGEST_BYTES, salt=self.salt).digest()
