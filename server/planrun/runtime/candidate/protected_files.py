"""Keeps a worker from changing the plan, the settings, or files outside its role."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from planrun.config.layers import PROJECT_FILE
from planrun.engine.messages.values import READ_ONLY_ROLES, SavedWork
from planrun.engine.rules.file_ownership import owns
from planrun.engine.state.run import TaskRun
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Unskip
from planrun.plan.edits.ticks import restore_ticks
from planrun.plan.encoding import NotText, decode
from planrun.plan.parse import parse
from planrun.repo import trees
from planrun.repo.trees import Blob, FileChange
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.test_files import is_test_file
from planrun.workers.agents.prompts import OVERRIDES

_CONFLICT_MARKER = re.compile(rb"(?m)^(<{7}|>{7}) ")


class Screened(NamedTuple):
    """A worker's tree without its changes to the protected files, and what they meant."""

    tree: str
    changes: list[FileChange]
    """From the parent to `tree`."""
    plan_text: str | None
    plan_base: str | None
    wants_archive: bool
    dropped: list[str]
    """The files whose changes come to nothing. A worker's own ticks are not worth a mention."""


def screen(ctx: EffectContext, task: TaskRun, parent: str, tree: str) -> Screened:
    """Drops what was done to the files that govern the run, unless the task owns them by name."""
    plan = PurePosixPath(ctx.run.origin.plan)
    owned = {str(PurePosixPath(path)) for path in task.spec.files}
    restored: dict[str, Blob | None] = {}
    plan_text, plan_base, wants_archive, dropped = None, None, False, []
    changes = trees.changes(ctx.git, parent, tree)
    for change in changes:
        path = PurePosixPath(change.path)
        archived = not change.before and path.name == plan.name and path.parent.name == "completed"
        governs = change.path == PROJECT_FILE or path.is_relative_to(OVERRIDES)
        if path == plan and change.after:
            with suppress(NotText):
                blobs = (change.before, change.after)
                old, edited = (decode(trees.read_blob(ctx.git, blob))[0] for blob in blobs)
                if change.path in owned:
                    plan_text = without_own_verdicts(edited, ctx.run.plan_text, ctx.run.reading)
                    plan_base = old
                elif restore_ticks(edited, old, ctx.run.reading) != old:
                    dropped.append(change.path)
        dropped += [change.path] if governs and change.path not in owned else []
        if path == plan or archived or (governs and change.path not in owned):
            restored[change.path] = change.before
            wants_archive |= archived and path != plan
    if restored:
        tree = trees.tree_with(ctx.git, tree, restored)
        changes = trees.changes(ctx.git, parent, tree)
    return Screened(tree, changes, plan_text, plan_base, wants_archive, dropped)


def without_own_verdicts(edited: str, original: str, reading: str | None = None) -> str:
    """The edited plan, without any tick or skip that the worker put in."""
    skipped = {task.spec.fingerprint for task in parse(original, reading).tasks if task.skip}
    text = restore_ticks(edited, original, reading)
    tasks = parse(text, reading).tasks
    fresh = [t.spec for t in tasks if t.skip and t.spec.fingerprint not in skipped]
    return apply_marks(text, [Unskip(spec) for spec in fresh])


def beyond_role(task: TaskRun, paths: Sequence[str]) -> str | None:
    """Why the task's role may not change these paths. A person may change any."""
    role = "" if task.done_by else task.role
    if role in READ_ONLY_ROLES and paths:
        return f"A {role} may change nothing, but it changed {', '.join(paths[:8])}."
    if role == "tester" and (other := [path for path in paths if not is_test_file(path)]):
        return f"A tester may change only tests, but it changed {', '.join(other[:8])}."
    return None


def strayed(task: TaskRun, changes: Sequence[FileChange]) -> tuple[str, ...]:
    """The paths that the task changed outside its `files:`."""
    files = () if task.tests else task.spec.files
    return tuple(change.path for change in changes if files and not owns(files, change.path))[:50]


def unresolved(ctx: EffectContext, work: SavedWork) -> list[str]:
    """The files of the work that still hold conflict markers."""
    blobs = {path: trees.blob_at(ctx.git, work.commit, path) for path in work.conflicts}
    return [p for p in blobs if _CONFLICT_MARKER.search(trees.read_blob(ctx.git, blobs[p]))]
