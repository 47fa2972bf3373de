"""Looks through all files of a commit."""

import re
from collections.abc import Iterable, Sequence

from planrun.repo.git import Git, GitError


def literally(text: str) -> str:
    """An extended regular expression that matches just this text."""
    return re.sub(r"[][\\^$|?*+(){}.]", r"\\\g<0>", text)


def modes(git: Git, commit: str) -> dict[str, str]:
    """By path."""
    entries = (
        entry.partition("\t") for entry in git.paths("ls-tree", "-r", "-z", "--full-tree", commit)
    )
    return {path: details.split()[0] for details, _, path in entries}


def files_matching(git: Git, commit: str, pattern: str, pathspecs: Sequence[str]) -> list[str]:
    """`pattern` is an extended regular expression, in either case."""
    options = ("-l", "-z", "-i", "-E", "--no-color", "--full-name", "--no-textconv")
    try:
        found = git.paths("grep", *options, "-e", pattern, commit, "--", *pathspecs)
    except GitError as error:
        if error.said:
            raise
        return []
    return [entry.partition(":")[2] for entry in found]


def words_among(git: Git, commit: str, words: Iterable[str]) -> set[str]:
    """Those of `words` that a text file has."""
    wanted, options = set(words), ("-howFI", "--no-color", "--no-textconv")
    found = git.maybe("grep", *options, *(f"-e{word}" for word in wanted), commit, "--") or ""
    return wanted.intersection(re.split(r"[:\n]", found))
