"""Reads, compares and builds trees, without touching any working tree."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha1, sha256
from pathlib import Path

from planrun.repo.git import Git, nul_separated
from planrun.repo.objects import TREE, Entries, Objects, objects_of

SUBMODULE = "160000"


@dataclass(frozen=True, slots=True)
class Blob:
    mode: str
    id: str


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    before: Blob | None
    after: Blob | None


def changes(git: Git, old: str, new: str) -> list[FileChange]:
    objects = objects_of(git)
    found = _compare(objects, "", objects.entries(old), objects.entries(new))
    return sorted(found, key=lambda change: os.fsencode(change.path))


def _compare(objects: Objects, folder: str, old: Entries, new: Entries) -> Iterator[FileChange]:
    for name in {name for name, _ in old.items() ^ new.items()}:
        path, sides = folder + os.fsdecode(name), (old.get(name), new.get(name))
        before, after = (_blob(side) if side and side[0] != TREE else None for side in sides)
        if before != after:
            yield FileChange(path, before, after)
        yield from _compare(objects, f"{path}/", *(_within(objects, side) for side in sides))


def _within(objects: Objects, entry: tuple[bytes, bytes] | None) -> Entries:
    return objects.entries(entry[1].hex()) if entry and entry[0] == TREE else {}


def _blob(entry: tuple[bytes, bytes]) -> Blob:
    return Blob(entry[0].decode().zfill(6), entry[1].hex())


def blob_at(git: Git, commit: str, path: str) -> Blob | None:
    objects = objects_of(git)
    *folders, name = os.fsencode(path).split(b"/")
    entries = objects.entries(commit)
    for folder in folders:
        entries = _within(objects, entries.get(folder))
    return _blob(entries[name]) if name in entries else None


def read_blob(git: Git, blob: Blob | None) -> bytes:
    return objects_of(git).read(blob.id).content if blob and blob.mode != SUBMODULE else b""


def store_blob(git: Git, path: str, content: bytes) -> str:
    """Through the same filters and line-end rules as `git add` of that path."""
    return git("hash-object", "-w", "--stdin", f"--path={path}", stdin=content)


def holds_exactly(blob: Blob, content: bytes) -> bool:
    digest = sha1 if len(blob.id) == 40 else sha256
    return digest(b"blob %d\0%s" % (len(content), content)).hexdigest() == blob.id


def code_digest(git: Git, commit: str, plan: str) -> str:
    """The same for two commits that differ in the plan alone."""
    digest, objects = sha256(), objects_of(git)
    entries = objects.entries(commit)
    for name in os.fsencode(plan).split(b"/"):
        digest.update(repr([entry for entry in entries.items() if entry[0] != name]).encode())
        entries = _within(objects, entries.get(name))
    return digest.hexdigest()


def set_in_index(git: Git, entries: Mapping[str, Blob | None]) -> None:
    if kept := [f"{blob.mode} {blob.id}\t{path}" for path, blob in entries.items() if blob]:
        git("update-index", "--add", "--replace", "-z", "--index-info", stdin=nul_separated(kept))
    if gone := [path for path, blob in entries.items() if blob is None]:
        git("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(gone))


@contextmanager
def scratch_index(git: Git) -> Iterator[tuple[Git, Path]]:
    with tempfile.TemporaryDirectory(prefix="planrun-") as folder:
        index = Path(folder, "index")
        yield git.with_index(index), index


def tree_with(git: Git, treeish: str, entries: Mapping[str, Blob | None]) -> str:
    objects = objects_of(git)
    edits = {os.fsencode(path): blob for path, blob in entries.items()}
    if not edits:
        return objects.tree_id(treeish)
    return objects.write_tree(_edited(objects, objects.entries(treeish), edits))


def _edited(objects: Objects, tree: Entries, edits: Mapping[bytes, Blob | None]) -> Entries:
    edited, below = dict(tree), defaultdict[bytes, dict[bytes, Blob | None]](dict)
    for path, blob in edits.items():
        name, slash, rest = path.partition(b"/")
        if slash:
            below[name][rest] = blob
        elif blob:
            edited[name] = (blob.mode.encode(), bytes.fromhex(blob.id))
        elif name in edited and edited[name][0] != TREE:
            del edited[name]
    for name, inner_edits in below.items():
        if inner := _edited(objects, _within(objects, edited.get(name)), inner_edits):
            edited[name] = (TREE, bytes.fromhex(objects.write_tree(inner)))
        elif name in edited and edited[name][0] == TREE:
            del edited[name]
    return edited


def side_by_side(git: Git, base: str, ours: str, theirs: str) -> str | None:
    """The tree with both sides' changes, if that takes no merge.

    It does once they meet on a path, or either removes a file, which may be half of a rename.
    """
    mine, other = changes(git, base, ours), changes(git, base, theirs)
    if any(change.after is None for change in (*mine, *other)):
        return None
    paths, other_paths = ({change.path.lower() for change in side} for side in (mine, other))
    if paths & _with_folders(other_paths) or other_paths & _with_folders(paths):
        return None
    return tree_with(git, theirs, {change.path: change.after for change in mine})


def _with_folders(paths: set[str]) -> set[str]:
    return paths | {path[: found.start()] for path in paths for found in re.finditer("/", path)}


def tree_of(git: Git, commit: str) -> str:
    return objects_of(git).tree_id(commit)
