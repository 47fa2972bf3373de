"""Questions about commits, and commits and refs made without touching any working tree."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from planrun.errors import PlanrunError
from planrun.repo.git import Git, GitError

_UPDATE_REF = ("update-ref", "-m", "planrun", "--no-deref")


def resolve(git: Git, name: str) -> str | None:
    """The commit that `name` stands for, or None if there is none."""
    return git.maybe("rev-parse", "-q", "--verify", f"{name}^{{commit}}")


def is_ancestor(git: Git, older: str, newer: str) -> bool:
    return older == newer or git.maybe("merge-base", "--is-ancestor", older, newer) is not None


def message_of(git: Git, commit: str) -> str:
    return os.fsdecode(git.raw("cat-file", "commit", commit).partition(b"\n\n")[2])


def commit_tree(git: Git, tree: str, message: str, *parents: str, sign: bool = True) -> str:
    """Makes a commit on no branch, and signs it if the user's commits are signed."""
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


def commit_like(git: Git, original: str, tree: str, parent: str) -> str:
    """A commit with the message and the author of `original`, as a rebase makes it."""
    shown = ("log", "-1", "--no-show-signature", "--format=%an%x00%ae%x00%aI", original, "--")
    names = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")
    as_author = replace(
        git, env={**git.env, **dict(zip(names, git(*shown).split("\0"), strict=True))}
    )
    return commit_tree(as_author, tree, message_of(git, original), parent)


def subject_of(git: Git, commit: str) -> str:
    return message_of(git, commit).partition("\n")[0]


def keep(git: Git, ref: str, target: str) -> str:
    """Points `ref` at `target`, so that git never collects it. Gives `ref`."""
    git(*_UPDATE_REF, ref, target)
    return ref


def swap_branch(git: Git, branch: str, new: str, old: str | None) -> bool:
    """Moves `branch` to `new` only if it stands at `old`. Says whether it is at `new` now."""
    ref = f"refs/heads/{branch}"
    try:
        git(*_UPDATE_REF, ref, new, old or "")
    except GitError:
        tip = resolve(git, ref)
        if tip == old:
            raise
        return tip == new
    return True


def recent_subjects(git: Git, commit: str) -> list[str]:
    """The subjects of the last twenty commits that are not merges."""
    options = ("-20", "--no-merges", "--no-show-signature", "--format=%s")
    return git("log", *options, commit, "--").splitlines()


def patch(
    git: Git, old: str, new: str, without: Sequence[str] = (), only: Sequence[str] = ()
) -> str:
    """A diff that no setting of the user's changes. `without` and `only` are paths."""
    pathspec = [*map(literal, only), *(f":(exclude,literal){path}" for path in without)]
    flags = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
    submodules = ("--submodule=short", "--ignore-submodules=none")
    return git.raw("diff", *flags, *submodules, old, new, "--", *pathspec).decode(errors="replace")


class Written(NamedTuple):
    """What some commits wrote, though a later one of them may have taken it back."""

    paths: list[str]
    text: str
    """Their messages, and the lines that they added."""


def written_between(git: Git, base: str, head: str, *only: str) -> Written:
    """`only` are further arguments of `git log`, which leave commits out."""
    options = ("-m", "--no-renames", "--no-show-signature", "--no-color")
    log = ("log", *options, f"{base}..{head}", *only)
    paths = git.paths(*log, "--format=", "--name-only", "--diff-filter=d", "-z")
    diffs = git(*log, "--format=", "-U0", "--no-ext-diff", "--no-textconv").split("\n")
    added = (line[1:] for line in diffs if line.startswith("+"))
    return Written(list(dict.fromkeys(paths)), "\n".join([git(*log, "--format=%B", "-s"), *added]))


def literal(path: str) -> str:
    """A pathspec that matches this path alone, whatever wildcards its name holds."""
    return f":(literal){path}"
