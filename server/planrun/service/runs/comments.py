"""Adds a comment to a run, on a line that is first looked up in the work."""

import os
from pathlib import Path

from planrun.engine.commands.comments import why_no_comments
from planrun.engine.messages import requests as rq
from planrun.engine.messages.conversation import Place
from planrun.errors import PlanrunError
from planrun.repo.queries import blob_content, blob_in, changes_between
from planrun.runtime.opened.folder import opened_folders
from planrun.runtime.runs.repository import RunHandle
from planrun.service.runs import send
from planrun.service.runs.log import commits_compared

_QUOTE_LENGTH = 300


def add_comment(
    handle: RunHandle,
    text: str,
    key: str | None = None,
    at: tuple[str, int] | None = None,
    commit: str | None = None,
) -> int:
    """Gives its number. `at` is a path from the root and a line, as `commit` has them.

    With no `commit`, that is the newest work of the task `key`, or of the run.
    """
    if reason := why_no_comments(handle.state):
        raise rq.Refusal(reason)
    if at and key is None and commit is None:
        key = _only_unaccepted_change(handle, at[0])
    send.send(handle, rq.AddComment(text, _place(handle, key, *at, commit) if at else None, key))
    return handle.state.last_comment_id


def withdraw_comment(handle: RunHandle, number: int) -> None:
    send.send(handle, rq.WithdrawComment(number))


def line_named(handle: RunHandle, name: str, cwd: Path) -> tuple[str, int]:
    """Reads `FILE:LINE`, in the checkout or an opened folder, or else from the root."""
    file, _, line = name.rpartition(":")
    if not (file and line.isascii() and line.isdigit() and len(line) < 10):
        raise PlanrunError(f"`{name}` names no line. Write FILE:LINE, as in src/app.py:12.")
    folders = (folder.tree.path for folder in opened_folders(handle).values())
    path = Path(os.path.realpath(cwd / Path(file).parent), Path(file).name)
    roots = (*folders, handle.repository.root, Path(handle.state.origin.checkout))
    names = [path.relative_to(root).as_posix() for root in roots if path.is_relative_to(root)]
    if not Path(file).is_absolute() and not os.path.normpath(file).startswith(".."):
        names.append(os.path.normpath(file))
    if not names:
        raise PlanrunError(f"{file} is not in the repository. Give its path from the root.")
    head = handle.state.head
    known = (each for each in names if head and blob_in(handle.repository.root, head, each))
    return next(known, names[0]), int(line)


def _only_unaccepted_change(handle: RunHandle, file: str) -> str | None:
    """The task that the comment must be about, if no accepted work has changed the file."""
    run = handle.state

    def changes_it(key: str | None) -> bool:
        commits = commits_compared(run, key)
        changes = changes_between(handle.repository.root, *commits) if commits else []
        return any(change.path == file for change in changes)

    keys = [task.key for task in run.to_do if task.work and changes_it(task.key)]
    return keys[0] if len(keys) == 1 and not changes_it(None) else None


def _place(handle: RunHandle, key: str | None, file: str, line: int, commit: str | None) -> Place:
    run, root = handle.state, handle.repository.root
    before, after = commits_compared(run, key) or (run.head, run.head)
    # A file that the work has deleted is only on the earlier side.
    for each in (commit,) if commit else (after, before):
        if blob := blob_in(root, each, file):
            lines = _lines_of(root, blob, file)
            if not 1 <= line <= len(lines):
                raise PlanrunError(
                    f"{file} has {len(lines)} lines in the run's work, so no line {line}."
                )
            return Place(file, line, each, lines[line - 1].rstrip("\r")[:_QUOTE_LENGTH])
    raise PlanrunError(f"The run's work has no file {file}. Its diff shows the paths.")


def _lines_of(root: Path, blob: str, file: str) -> list[str]:
    try:
        content = blob_content(root, blob)
    except PlanrunError:
        raise PlanrunError(f"{file} is a folder or a submodule. Name a file.") from None
    return (
        [""]
        if b"\0" in content
        else content.decode(errors="replace").removesuffix("\n").split("\n")
    )
