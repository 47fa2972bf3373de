"""Reads objects and writes trees through two gits that stay, since starting one costs the most."""

import os
import re
import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from planrun.repo.command import Git, GitError

TREE = b"40000"
_AN_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?(\^|\^\{tree\})*")
_KINDS = {TREE: b"tree", b"160000": b"commit"}


class Object(NamedTuple):
    id: str
    kind: str
    content: bytes


Entries = Mapping[bytes, tuple[bytes, bytes]]
"""A tree: by name, the mode and the binary id."""


class _Batch:
    """A git that answers each request with a line, and for `cat-file` with what that announces."""

    def __init__(self, git: Git, *arguments: str) -> None:
        self._git, self._arguments = git, arguments
        self._guard = threading.Lock()
        self._handle = git.start(*arguments)

    def ask(self, request: bytes) -> tuple[list[str], bytes]:
        with self._guard:
            if self._handle.proc is None or self._handle.proc.poll() is not None:
                self._handle = self._git.start(*self._arguments)
            process = self._handle.proc
            assert process and process.stdin and process.stdout and process.stderr
            process.stdin.write(request)
            process.stdin.flush()
            fields = process.stdout.readline().decode().split()
            size = int(fields[2]) + 1 if len(fields) == 3 else 0
            content = process.stdout.read(size)
            if not fields or len(content) < size:
                said = process.stderr.read().decode(errors="replace").strip()
                process.wait()
                raise GitError(self._arguments, said or "it ended without an answer")
            return fields, content[:-1]


class Objects:
    """Objects never change, so whatever is asked for by its id is remembered."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._reader = _Batch(git, "cat-file", "--batch")
        self._writer: _Batch | None = None
        self._small = lru_cache(maxsize=64)(self.read)
        self._entries = lru_cache(maxsize=64)(self._parse)

    def read(self, name: str) -> Object:
        fields, content = self._reader.ask(f"{name}\n".encode())
        if len(fields) != 3:
            raise GitError(("cat-file",), f"the object {name} is missing")
        return Object(fields[0], fields[1], content)

    def commit(self, name: str) -> Object:
        return self._small(self._by_id(name))

    def tree_id(self, name: str) -> str:
        found = self.commit(name)
        return found.id if found.kind == "tree" else found.content.split(maxsplit=2)[1].decode()

    def entries(self, name: str) -> Entries:
        return self._entries(self.tree_id(name))

    def write_tree(self, entries: Entries) -> str:
        # Without `--missing` it refuses objects that a `git gc` has packed since it started.
        self._writer = self._writer or _Batch(self._git, "mktree", "-z", "--batch", "--missing")
        lines = (
            b"%s %s %s\t%s\0" % (mode, _KINDS.get(mode, b"blob"), binary.hex().encode(), name)
            for name, (mode, binary) in entries.items()
        )
        return self._writer.ask(b"".join(lines) + b"\0")[0][0]

    def _by_id(self, name: str) -> str:
        return name if _AN_ID.fullmatch(name) else self._git("rev-parse", "--verify", name)

    def _parse(self, tree: str) -> Entries:
        pattern = rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        found = re.findall(pattern, self._small(tree).content)
        return {name: (mode, binary) for mode, name, binary in found}


def objects_of(git: Git) -> Objects:
    try:
        status = os.stat(git.folder / ".git")
    except OSError:
        raise GitError(("cat-file",), f"the folder {git.folder} is no longer a checkout") from None
    return _objects(str(git.folder), status.st_ino)


@lru_cache(maxsize=8)
def _objects(folder: str, _inode: int) -> Objects:
    """With the inode, a repository that was made anew in the same place is not the old one."""
    return Objects(Git(Path(folder)))
