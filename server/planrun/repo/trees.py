"""Reads, compares and builds trees, without touching any working tree."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from planrun.repo.git import Git, nul_separated
from planrun.repo.history import literal

SUBMODULE, LINK, FOLDER = "160000", "120000", "040000"
"""The modes of a tree's entries that are not files."""
_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True, slots=True)
class Blob:
    """A file's entry in a tree."""

    mode: str
    id: str


@dataclass(frozen=True, slots=True)
class FileChange:
    """`before` is None for a new file, and `after` for a deleted one."""

    path: str
    before: Blob | None
    after: Blob | None


def changes(git: Git, old: str, new: str) -> list[FileChange]:
    """The files that differ between two commits or trees, by path. A rename is two changes."""
    options = ("-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
    fields, found = git.paths("diff-tree", *options, old, new, "--"), []
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, status = details.removeprefix(":").split()
        before = None if status == "A" else Blob(old_mode, old_id)
        found.append(FileChange(path, before, None if status == "D" else Blob(new_mode, new_id)))
    return found


def blob_at(git: Git, commit: str, path: str) -> Blob | None:
    if _FULL_ID.fullmatch(commit) and git == Git(git.folder):
        return _blob_by_id(git.folder, commit, path)
    return _blob_at(git, commit, path)


@lru_cache(maxsize=64)
def _blob_by_id(root: Path, commit: str, path: str) -> Blob | None:
    """What an id names never changes, and the plan is looked up in each commit several times."""
    return _blob_at(Git(root), commit, path)


def _blob_at(git: Git, commit: str, path: str) -> Blob | None:
    for entry in git.paths("ls-tree", "-z", "--full-tree", commit, "--", literal(path)):
        mode, _, stored = entry.partition("\t")[0].split()
        return Blob(mode, stored)
    return None


def read_blob(git: Git, blob: Blob | None) -> bytes:
    """Empty for a file that is not there, a folder, and a submodule."""
    is_file = blob and blob.mode not in (SUBMODULE, FOLDER)
    return git.raw("cat-file", "blob", blob.id) if blob and is_file else b""


def text_of(git: Git, blob: Blob | None) -> str:
    return read_blob(git, blob).decode(errors="replace")


def text_at(git: Git, commit: str, path: str) -> str:
    """Empty for a path that the commit does not have, or that leads out of it."""
    return "" if path.startswith(("/", "..")) else text_of(git, blob_at(git, commit, path))


def store_blob(git: Git, path: str, content: bytes) -> str:
    """Stores `content` through the same filters and line-end rules as `git add` of that path."""
    return git("hash-object", "-w", "--stdin", f"--path={path}", stdin=content)


def tree_of(git: Git, commit: str) -> str:
    return git("rev-parse", "--verify", f"{commit}^{{tree}}")


def tree_with(git: Git, treeish: str, entries: Mapping[str, Blob | None]) -> str:
    """A new tree, in which those files are replaced. None removes one."""
    if not entries:
        return tree_of(git, treeish)
    # Without this setting and `--missing-ok`, a partial clone downloads all that it has left out.
    with scratch_index(git.with_config("index.sparse=false")) as (scratch, _):
        scratch("read-tree", treeish)
        set_in_index(scratch, entries)
        return scratch("write-tree", "--missing-ok")


@lru_cache(maxsize=16)
def code_digest(root: Path, commit: str, plan: str) -> str:
    """A digest of a commit's files, the plan aside. `commit` is not a name that can move."""
    listing = Git(root).paths("ls-tree", "-r", "-z", "--full-tree", commit)
    code = [entry for entry in listing if entry.partition("\t")[2] != plan]
    return sha256(nul_separated(code)).hexdigest()


def set_in_index(git: Git, entries: Mapping[str, Blob | None]) -> None:
    if kept := [f"{blob.mode} {blob.id}\t{path}" for path, blob in entries.items() if blob]:
        git("update-index", "--add", "--replace", "-z", "--index-info", stdin=nul_separated(kept))
    if gone := [path for path, blob in entries.items() if blob is None]:
        git("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(gone))


@contextmanager
def scratch_index(git: Git) -> Iterator[tuple[Git, Path]]:
    """A git that uses a temporary index, and the path of that index, which does not exist yet."""
    with tempfile.TemporaryDirectory(prefix="planrun-") as folder:
        index = Path(folder, "index")
        # A split index would leave its shared half in the user's git folder.
        unsplit = git.with_config("core.splitIndex=false")
        yield replace(unsplit, env={**git.env, "GIT_INDEX_FILE": str(index)}), index
