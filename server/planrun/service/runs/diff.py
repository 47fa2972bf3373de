"""A task's or a run's changes file by file, for an editor that compares two texts."""

import re
from pathlib import Path
from typing import NamedTuple

from planrun.engine.messages.values import Permission
from planrun.errors import PlanrunError
from planrun.plan.markdown.lines import is_crlf
from planrun.repo import trees
from planrun.repo.queries import blob_content, blob_size, changes_between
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

_LARGEST_SHOWN_BYTES = 5_000_000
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


class RunDiff(NamedTuple):
    title: str
    files: list[ChangedFile]
    subject: str | None
    """Names the gate or request that an approval of exactly these changes answers."""


def changes_of(handle: RunHandle, key: str | None) -> RunDiff:
    run = handle.state
    title, subject = f"Changes of {one_line(run.title, 40)}", None
    if key is not None:
        task = run.tasks[key]
        title = f"Changes of task {one_line(task.spec.id, 40)}"
        if (asked := oldest_request(run, key)) and asked.diff:
            return changes_to_approve(handle, asked.id)
        subject = task.gate.subject if task.gate and task.gate.kind == "after" else None
    commits = log.commits_compared(run, key)
    root = handle.repository.root
    files = [
        ChangedFile(
            visible(change.path).replace("\n", "<U+000A>"),
            _side(root, change.before, change),
            _side(root, change.after, change),
        )
        for change in (changes_between(root, *commits) if commits else [])
        if key is None or change.path != run.origin.plan
    ]
    return RunDiff(title, files, subject)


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
    return _text_of(repository_for(plan).root, blob)


def _text_of(root: Path, blob: str) -> str:
    """A file's text, with what an editor would not draw put into words."""
    size = blob_size(root, blob)
    if size == 0:
        return "An empty file.\n"
    if size > _LARGEST_SHOWN_BYTES:
        return f"A file of {size:,} bytes ({blob[:7]}): too large to show.\n"
    content = blob_content(root, blob)
    if b"\0" in content[:8000]:
        return f"A binary file of {size:,} bytes ({blob[:7]}).\n"
    text = content.decode(errors="backslashreplace")
    if is_crlf(text):
        text = "Lines end in CRLF\n\n" + text.replace("\r\n", "\n")
    return visible(text)


def _side(root: Path, blob: trees.Blob | None, change: trees.FileChange) -> DiffSide | None:
    """A side says what kind of file it is, wherever two texts alone would hide that."""
    if blob is None:
        return None
    if blob.mode == trees.SUBMODULE:
        return DiffSide(text=f"Submodule at {blob.id}\n")
    if blob.mode == _LINK:
        return DiffSide(text=f"Symbolic link to {_text_of(root, blob.id)}\n")
    before, after = change.before, change.after
    if after is None or after.mode == (before.mode if before else _ORDINARY):
        return DiffSide(blob=blob.id)
    mode = f"File mode {blob.mode}\n"
    if before and before.id == after.id:
        return DiffSide(text=mode)
    return DiffSide(text=f"{mode}\n{_text_of(root, blob.id)}")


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
