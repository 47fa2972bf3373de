"""Moves refs."""

import os
import re
from functools import cache
from pathlib import Path
from typing import IO

from planrun.repo.batch import Batch, one_for_each_checkout
from planrun.repo.git import Git, GitError
from planrun.repo.history import resolve

_COMMAND = ("update-ref", "-m", "planrun", "--no-deref", "-z", "--stdin")
_LASTS_S = 1
"""Git reads the clock once, so this is how far off the times in a reflog may be."""


def keep(git: Git, ref: str, target: str) -> str:
    _update(git, "update", ref, target, "")
    return ref


def swap_branch(git: Git, branch: str, new: str, old: str | None) -> bool:
    """Moves `branch` to `new` only if it stands at `old`. Says whether it is there now."""
    ref = f"refs/heads/{branch}"
    try:
        _update(git, *(("update", ref, new, old) if old else ("create", ref, new)))
    except GitError:
        tip = resolve(git, ref)
        if tip == old:
            raise
        return tip == new
    return True


def _update(git: Git, verb: str, *fields: str) -> None:
    request = os.fsencode(f"{verb} " + "".join(f"{field}\0" for field in fields))
    if _answers_at_once():
        _batch_of(git).ask(b"start\0%scommit\0" % request, _read_receipt)
    else:
        git(*_COMMAND, stdin=request)


def _read_receipt(answers: IO[bytes]) -> bool | None:
    return (answers.readline(), answers.readline()) == (b"start: ok\n", b"commit: ok\n") or None


@cache
def _answers_at_once() -> bool:
    """Before 2.34, git holds its answers back until it exits."""
    numbers = re.findall(r"\d+", Git(Path("/"))("version"))
    return tuple(map(int, numbers[:2])) >= (2, 34)


_batch_of = one_for_each_checkout(lambda git: Batch(git, *_COMMAND, lasts_s=_LASTS_S))
