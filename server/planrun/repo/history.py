"""Questions about commits, and commits made without touching any working tree."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha1, sha256
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo.command import Git, GitError, nul_separated
from planrun.repo.objects import TREE, Entries, Objects, objects_of

SUBMODULE = "160000"
_RECENT = 20


@dataclass(frozen=True, slots=True)
class Blob:
    mode: str
    id: str


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    before: Blob | None
    after: Blob | None


def resolve(git: Git, name: str) -> str | None:
    return git.maybe("rev-parse", "-q", "--verify", f"{name}^{{commit}}")


def is_ancestor(git: Git, older: str, newer: str) -> bool:
    return older == newer or git.maybe("merge-base", "--is-ancestor", older, newer) is not None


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


def message_of(git: Git, commit: str) -> str:
    return os.fsdecode(objects_of(git).commit(commit).content.partition(b"\n\n")[2])


def commit_tree(git: Git, tree: str, message: str, *parents: str, sign: bool = True) -> str:
    """Signs when the user's commits are signed, which `commit-tree` would not do by itself."""
    signed = sign and git.lately("config", "--bool", "commit.gpgSign") == "true"
    lineage = [part for parent in parents for part in ("-p", parent)]
    text = message.encode(errors="replace")
    try:
        return git("commit-tree", "-S" if signed else "--no-gpg-sign", *lineage, tree, stdin=text)
    except GitError as error:
        if not signed:
            raise
        raise PlanrunError(
            f"The commit could not be signed: {error.said}\nUnlock or mend your key, then retry."
        ) from None


def keep(git: Git, ref: str, target: str) -> str:
    git("update-ref", ref, target)
    return ref


def swap_branch(git: Git, branch: str, new: str, old: str | None) -> bool:
    """Moves `branch` to `new` only if it stands at `old`. Says whether it is there now."""
    ref = f"refs/heads/{branch}"
    try:
        git("update-ref", "-m", "planrun", ref, new, old or "")
    except GitError:
        tip = resolve(git, ref)
        if tip == old:
            raise
        return tip == new
    return True


def recent_subjects(git: Git, commit: str) -> list[str]:
    """Of the last twenty commits that are not merges."""
    subjects: list[str] = []
    objects, name = objects_of(git), commit
    while len(subjects) < _RECENT:
        try:
            header, _, message = objects.commit(name).content.partition(b"\n\n")
        except GitError:
            # A shallow clone names parents that it does not have.
            break
        parents = re.findall(rb"(?m)^parent (\w+)$", header)
        if len(parents) > 1:
            options = (f"-{_RECENT - len(subjects)}", "--no-merges", "--no-show-signature")
            return subjects + git("log", *options, "--format=%s", name, "--").splitlines()
        subjects.append(message.partition(b"\n")[0].decode(errors="replace"))
        if not parents:
            break
        name = parents[0].decode()
    return subjects


def patch(git: Git, old: str, new: str, *options: str, without: str | None = None) -> str:
    pathspec = [f":(exclude,literal){without}"] if without else []
    flags = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
    return git.raw("diff", *flags, *options, old, new, "--", *pathspec).decode(errors="replace")


def literal(path: str) -> str:
    return f":(literal){path}"
