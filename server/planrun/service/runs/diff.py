"""A task's or a run's changes file by file, for an editor that compares two texts."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from planrun.engine.messages.values import Permission
from planrun.errors import PlanrunError
from planrun.plan.markdown.lines import is_crlf
from planrun.repo import trees
from planrun.repo.queries import blob_content, blob_size, changes_between, commit_named
from planrun.runtime.runs.repository import RunHandle
from planrun.service.plans.workspace import repository_for
from planrun.service.runs import log
from planrun.service.text import one_line, visible
from planrun.service.views.questions import (
    RequestGone,
    asker_of,
    oldest_request,
    request_diff,
    request_summary,
    request_text,
)

LARGEST_SHOWN_BYTES = 5_000_000
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_FILE_HEADER = re.compile(r"^--- (.*)\n\+\+\+ \1\n(?=@@ )", re.MULTILINE)
_ORDINARY, _LINK = "100644", "120000"


class DiffSide(NamedTuple):
    """Either a blob, to be read when it is shown, or text that git does not have."""

    blob: str | None = None
    text: str | None = None


class ChangedFile(NamedTuple):
    path: str
    before: DiffSide | None
    after: DiffSide | None


class Comparison(NamedTuple):
    """The two commits of a diff. `key` is the task's, or None for the run's."""

    key: str | None
    before: str
    after: str


class _Shown(NamedTuple):
    text: str
    heading_lines: int | None = None
    """How many lines come before the file's own. None if the text only describes the file."""


class RunDiff(NamedTuple):
    title: str
    files: list[ChangedFile]
    subject: str | None
    """Names the gate or request that an approval of exactly these changes answers."""
    compared: Comparison | None = None
    """None for an edit that an agent asks to make, which is in no commit."""


def changes_of(handle: RunHandle, key: str | None) -> RunDiff:
    run = handle.state
    title, subject = f"Changes of {one_line(run.title, 40)}", None
    if key is not None:
        task = run.tasks[key]
        title = f"Changes of task {one_line(task.spec.id, 40)}"
        if (asked := oldest_request(run, key)) and asked.diff:
            return changes_to_approve(handle, asked.id)
        subject = task.gate.subject if task.gate and task.gate.kind == "after" else None
    compared, root = comparison_of(handle, key), handle.repository.root
    files = [
        ChangedFile(
            shown_path(change.path),
            _side(root, change.before, change),
            _side(root, change.after, change),
        )
        for change in (changes_in(handle, compared) if compared else [])
    ]
    return RunDiff(title, files, subject, compared)


def comparison_of(handle: RunHandle, key: str | None) -> Comparison | None:
    """None while there is no work."""
    if (commits := log.commits_compared(handle.state, key)) is None:
        return None
    return Comparison(key, *(_commit_id(handle.repository.root, name) for name in commits))


@lru_cache(maxsize=256)
def _commit_id(root: Path, name: str) -> str:
    """`name` is an id, or the parent of one."""
    return name if _OBJECT_ID.fullmatch(name) else commit_named(root, name) or name


def changes_in(handle: RunHandle, compared: Comparison) -> list[trees.FileChange]:
    if not (_OBJECT_ID.fullmatch(compared.before) and _OBJECT_ID.fullmatch(compared.after)):
        raise PlanrunError("Those are not the ids of commits. Open the changes again.")
    changes = changes_between(handle.repository.root, compared.before, compared.after)
    hidden = None if compared.key is None else handle.state.origin.plan
    return [change for change in changes if change.path != hidden]


def shown_path(path: str) -> str:
    return visible(path).replace("\n", "<U+000A>")


def changes_to_approve(handle: RunHandle, subject: str) -> RunDiff:
    """The changes of one gate or permission request, and never those of another in its place."""
    for task in handle.state.tasks.values():
        if task.gate and task.gate.subject == subject:
            return changes_of(handle, task.key)
    asked = _waiting(handle, subject)
    files = files_in_request(request_diff(asked))
    named = ", ".join(dict.fromkeys(file.path for file in files))
    if visible(request_summary(asked)) != f"edit: {named}":
        # It is no edit, or it names more than the diff has, such as where a file is moved to.
        files = [ChangedFile("request.diff", None, DiffSide(text=request_text(asked)))]
    name = one_line(asker_of(handle.state, asked)[0], 40)
    return RunDiff(f"Changes of task {name}", files, asked.id)


def request_file(handle: RunHandle, subject: str) -> Path:
    """A permission request as a file, for an editor to open."""
    asked = _waiting(handle, subject)
    return handle.file_to_show(f"request-{asked.id}.diff", f"{request_text(asked)}\n")


def _waiting(handle: RunHandle, subject: str) -> Permission:
    if asked := handle.state.permissions.get(subject):
        return asked
    raise RequestGone


def blob_text(plan: Path, blob: str) -> str:
    if not _OBJECT_ID.fullmatch(blob):
        raise PlanrunError("That is not the id of a file in git. Open the changes again.")
    return _shown(repository_for(plan).root, blob).text


def _shown(root: Path, blob: str) -> _Shown:
    """A file's text, with what an editor would not draw put into words."""
    size = blob_size(root, blob)
    if size == 0:
        return _Shown("An empty file.\n")
    if size > LARGEST_SHOWN_BYTES:
        return _Shown(f"A file of {size:,} bytes ({blob[:7]}): too large to show.\n")
    content = blob_content(root, blob)
    if b"\0" in content[:8000]:
        return _Shown(f"A binary file of {size:,} bytes ({blob[:7]}).\n")
    text = content.decode(errors="backslashreplace")
    if is_crlf(text):
        return _headed("Lines end in CRLF", _Shown(visible(text.replace("\r\n", "\n")), 0))
    return _Shown(visible(text), 0)


def _headed(heading: str, below: _Shown) -> _Shown:
    count = None if below.heading_lines is None else below.heading_lines + 2
    return _Shown(f"{heading}\n\n{below.text}", count)


@lru_cache(maxsize=256)
def heading_lines(root: Path, blob: trees.Blob, change: trees.FileChange) -> int | None:
    """How many lines a side shows before the file's own. None if it shows none of those."""
    return (_described(root, blob, change) or _shown(root, blob.id)).heading_lines


def _side(root: Path, blob: trees.Blob | None, change: trees.FileChange) -> DiffSide | None:
    if blob is None:
        return None
    described = _described(root, blob, change)
    return DiffSide(text=described.text) if described else DiffSide(blob=blob.id)


def _described(root: Path, blob: trees.Blob, change: trees.FileChange) -> _Shown | None:
    """A side says what kind of file it is, wherever two texts alone would hide that."""
    if blob.mode == trees.SUBMODULE:
        return _Shown(f"Submodule at {blob.id}\n")
    if blob.mode == _LINK:
        return _Shown(f"Symbolic link to {_shown(root, blob.id).text}\n")
    before, after = change.before, change.after
    if after is None or after.mode == (before.mode if before else _ORDINARY):
        return None
    mode = f"File mode {blob.mode}"
    if before and before.id == after.id:
        return _Shown(f"{mode}\n")
    return _headed(mode, _shown(root, blob.id))


def files_in_request(diff: str) -> list[ChangedFile]:
    """The files of an edit that an agent asks to make. Each side has only the diff's hunks.

    Empty unless all of the diff can be read as that.
    """

    def side(hunks: str, own: str, other: str) -> DiffSide:
        # A line that starts with a backslash is a remark on the line above it.
        lines = re.sub(rf"(?m)^[{other}].*\n?(?:\\.*\n?)?", "", hunks)
        return DiffSide(text=re.sub(rf"(?m)^[{own} ]", "", lines))

    preamble, *parts = _FILE_HEADER.split(diff)
    if re.search(r"(?m)^[-+]", preamble):
        return []
    return [
        ChangedFile(path, side(hunks, "-", "+"), side(hunks, "+", "-"))
        for path, hunks in zip(parts[::2], parts[1::2], strict=True)
    ]
