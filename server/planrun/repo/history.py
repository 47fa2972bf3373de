"""Questions about commits, and commits made without touching any working tree."""

import os
import re

from planrun.errors import PlanrunError
from planrun.repo.git import Git, GitError
from planrun.repo.objects import objects_of

_RECENT = 20


def resolve(git: Git, name: str) -> str | None:
    return git.maybe("rev-parse", "-q", "--verify", f"{name}^{{commit}}")


def is_ancestor(git: Git, older: str, newer: str) -> bool:
    return older == newer or git.maybe("merge-base", "--is-ancestor", older, newer) is not None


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
