"""A task's or a run's changes file by file, for an editor that compares two texts."""

import re
from pathlib import Path
from typing import NamedTuple

from planrun.errors import PlanrunError
from planrun.repo import trees
from planrun.repo.queries import blob_content, blob_size, changes_between
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.service.runs import log
from planrun.service.text import one_line
from planrun.service.views.questions import oldest_request, request_diff

_LARGEST_SHOWN_BYTES = 5_000_000
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_FILE_HEADER = re.compile(r"^--- (.*)\n\+\+\+ \1\n", re.MULTILINE)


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
            return RunDiff(title, files_in_request(request_diff(asked)), asked.id)
        subject = task.gate.subject if task.gate and task.gate.kind == "after" else None
    commits = log.commits_compared(run, key)
    found = changes_between(handle.repository.root, *commits) if commits else []
    files = [
        ChangedFile(change.path, _side(change.before, change), _side(change.after, change))
        for change in found
        if key is None or change.path != run.origin.plan
    ]
    return RunDiff(title, files, subject)


def blob_text(plan: Path, blob: str) -> str:
    if not _OBJECT_ID.fullmatch(blob):
        raise PlanrunError("That is not the id of a file in git. Open the changes again.")
    root = Repository.at(plan).root
    size = blob_size(root, blob)
    if size > _LARGEST_SHOWN_BYTES:
        return f"A file of {size:,} bytes ({blob[:7]}): too large to show.\n"
    content = blob_content(root, blob)
    if b"\0" in content[:8000]:
        return f"A binary file of {size:,} bytes ({blob[:7]}).\n"
    return content.decode(errors="replace")


def _side(blob: trees.Blob | None, change: trees.FileChange) -> DiffSide | None:
    if blob is None:
        return None
    if blob.mode == trees.SUBMODULE:
        return DiffSide(text=f"Submodule at {blob.id}\n")
    if change.before and change.after and change.before.id == change.after.id:
        # Two equal texts would hide what is being approved.
        return DiffSide(text=f"File mode {blob.mode}\n")
    return DiffSide(blob=blob.id)


def files_in_request(diff: str) -> list[ChangedFile]:
    """The files of an edit that an agent asks to make. Each side has only the diff's hunks."""

    def side(hunks: str, own: str, other: str) -> DiffSide:
        lines = (line for line in hunks.split("\n") if not line.startswith(other))
        return DiffSide(text="\n".join(line[line.startswith((own, " ")) :] for line in lines))

    _, *parts = _FILE_HEADER.split(diff)
    files = [
        ChangedFile(path, side(hunks, "-", "+"), side(hunks, "+", "-"))
        for path, hunks in zip(parts[::2], parts[1::2], strict=True)
    ]
    return files or [ChangedFile("request.diff", None, DiffSide(text=diff))]
