"""Reads objects and writes trees through two gits that stay."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import IO, NamedTuple

from planrun.repo.batch import Batch, one_for_each_checkout
from planrun.repo.git import Git, GitError

TREE = b"40000"
_AN_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?(\^|\^\{tree\})*")
_KINDS = {TREE: b"tree", b"160000": b"commit"}


class Object(NamedTuple):
    id: str
    kind: str
    content: bytes


Entries = Mapping[bytes, tuple[bytes, bytes]]
"""A tree: by name, the mode and the binary id."""


class Objects:
    """Objects never change, so whatever is asked for by its id is remembered."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._reader = Batch(git, "cat-file", "--batch")
        # Without `--missing` it refuses objects that a `git gc` has packed since it started.
        self._writer = Batch(git, "mktree", "-z", "--batch", "--missing")
        self._small = lru_cache(maxsize=64)(self.read)
        self._entries = lru_cache(maxsize=64)(self._parse)

    def read(self, name: str) -> Object:
        found = self._reader.ask(f"{name}\n".encode(), _read_object)
        if not found.kind:
            raise GitError(("cat-file",), f"the object {name} is missing")
        return found

    def commit(self, name: str) -> Object:
        return self._small(self._by_id(name))

    def tree_id(self, name: str) -> str:
        found = self.commit(name)
        return found.id if found.kind == "tree" else found.content.split(maxsplit=2)[1].decode()

    def entries(self, name: str) -> Entries:
        return self._entries(self.tree_id(name))

    def write_tree(self, entries: Entries) -> str:
        lines = (
            b"%s %s %s\t%s\0" % (mode, _KINDS.get(mode, b"blob"), binary.hex().encode(), name)
            for name, (mode, binary) in entries.items()
        )
        return self._writer.ask(b"".join(lines) + b"\0", _read_id)

    def _by_id(self, name: str) -> str:
        return name if _AN_ID.fullmatch(name) else self._git("rev-parse", "--verify", name)

    def _parse(self, tree: str) -> Entries:
        pattern = rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        found = re.findall(pattern, self._small(tree).content)
        return {name: (mode, binary) for mode, name, binary in found}


def _read_object(answers: IO[bytes]) -> Object | None:
    """One that is missing has no kind."""
    match answers.readline().decode().split():
        case [name, kind, size] if size.isdigit():
            content = answers.read(int(size) + 1)
            return Object(name, kind, content[:-1]) if len(content) > int(size) else None
        case []:
            return None
    return Object("", "", b"")


def _read_id(answers: IO[bytes]) -> str | None:
    return answers.readline().decode().strip() or None


objects_of = one_for_each_checkout(Objects)
