"""Questions about commits, and commits made without touching any working tree."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo.command import Git, GitError, nul_separated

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


def resolve(git: Git, name: str) -> str | None:
    return git.maybe("rev-parse", "-q", "--verify", f"{name}^{{commit}}")


def is_ancestor(git: Git, older: str, newer: str) -> bool:
    return older == newer or git.maybe("merge-base", "--is-ancestor", older, newer) is not None


def changes(git: Git, old: str, new: str) -> list[FileChange]:
    fields = git.paths("diff-tree", "-r", "-z", "--no-renames", old, new)
    found = []
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, status = header.removeprefix(":").split()
        before = None if status == "A" else Blob(old_mode, old_id)
        found.append(FileChange(path, before, None if status == "D" else Blob(new_mode, new_id)))
    return found


def blob_at(git: Git, commit: str, path: str) -> Blob | None:
    line = git("ls-tree", "-z", commit, "--", literal(path))
    if not line:
        return None
    mode, _, name = line.partition("\t")[0].split()
    return Blob(mode, name)


def read_blob(git: Git, blob: Blob | None) -> bytes:
    return git.raw("cat-file", "blob", blob.id) if blob and blob.mode != SUBMODULE else b""


def store_blob(git: Git, path: str, content: bytes) -> str:
    """Through the same filters and line-end rules as `git add` of that path."""
    return git("hash-object", "-w", "--stdin", f"--path={path}", stdin=content)


def code_digest(git: Git, commit: str, plan: str) -> str:
    """The same for two commits that differ in the plan alone."""
    digest, tree = sha256(), commit
    for name in plan.split("/"):
        inner = None
        for entry in git.paths("ls-tree", "-z", tree):
            details, _, entry_name = entry.partition("\t")
            if entry_name != name:
                digest.update(os.fsencode(entry))
            elif details.split()[1] == "tree":
                inner = details.split()[2]
        if inner is None:
            break
        tree = inner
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
    with scratch_index(git) as (scratch, _):
        scratch("read-tree", treeish)
        set_in_index(scratch, entries)
        return scratch("write-tree")


def tree_of(git: Git, commit: str) -> str:
    return git("rev-parse", f"{commit}^{{tree}}")


def message_of(git: Git, commit: str) -> str:
    return git("cat-file", "commit", commit).partition("\n\n")[2] + "\n"


def commit_tree(git: Git, tree: str, message: str, *parents: str, sign: bool = True) -> str:
    """Signs when the user's commits are signed, which `commit-tree` would not do by itself."""
    signed = sign and git.maybe("config", "--bool", "commit.gpgSign") == "true"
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
    log = git("log", "-20", "--no-merges", "--no-show-signature", "--format=%s", commit, "--")
    return log.splitlines()


def patch(git: Git, old: str, new: str, *options: str, without: str | None = None) -> str:
    pathspec = [f":(exclude,literal){without}"] if without else []
    flags = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
    return git.raw("diff", *flags, *options, old, new, "--", *pathspec).decode(errors="replace")


def literal(path: str) -> str:
    return f":(literal){path}"
