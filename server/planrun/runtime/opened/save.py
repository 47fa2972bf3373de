"""Saves what a person has made in an opened folder, and leaves the folder as it is."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from planrun.advice import Advice
from planrun.engine.messages.kept import Kept
from planrun.engine.messages.values import SavedWork
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.repo import trees
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.opened.context import in_folder, working_in
from planrun.runtime.opened.folder import OpenedFolder, Opening
from planrun.runtime.runs.repository import RunHandle
from planrun.runtime.selection.keeping import name_files
from planrun.runtime.selection.rules import Selection
from planrun.runtime.workdirs.checkout import CheckoutWorkdir
from planrun.runtime.workdirs.lane import LaneWorkdir


class Saved(NamedTuple):
    work: SavedWork
    kept: tuple[Kept, ...]
    is_new: bool
    """Whether it differs from the work that the run has of the task."""


class NotOpened(PlanrunError):
    def __init__(self, task: TaskRun) -> None:
        super().__init__(f"Task {task.spec.id} has no open folder. {Advice.OPEN_FIRST}")


def save_task(handle: RunHandle, key: str) -> Saved:
    run, task = handle.state, handle.state.tasks[key]
    with working_in(handle, key) as (ctx, folder):
        if run.in_checkout(task) and task.work:
            work, found = CheckoutWorkdir(ctx).save_work(task, task.work)
            where, given = run.origin.checkout, trees.tree_of(ctx.git, task.work.commit)
        elif (last := folder.opening) and last.number == task.openings:
            work, found = work_in(LaneWorkdir(ctx), task, last)
            where, given = str(folder.tree.path), last.tree
        else:
            raise NotOpened(task)
        if found.leaks:
            raise PlanrunError(
                f"Your changes to {found.leaks[0]} cannot be committed: "
                f"{found.left_out[found.leaks[0]]}. Take the secret out, then try again."
            )
        name_files(ctx, "in-checkout", found.left_out, where)
        return Saved(work, ctx.all_kept(), found.tree != given)


def note_taken(handle: RunHandle, key: str, work: SavedWork | None) -> None:
    """Call it once the run has `work`, so that the folder no longer counts as unsaved.

    With None, the run has no use for what is there, and the folder counts as unsaved for good.
    """
    with working_in(handle, key) as (ctx, folder):
        if last := folder.opening:
            folder.note(replace(last, tree=trees.tree_of(ctx.git, work.commit) if work else ""))


def as_left_behind(handle: RunHandle, key: str, work: SavedWork) -> tuple[Kept, ...]:
    """Names the files of `work`, which stay in the folder and go into no commit."""
    with working_in(handle, key) as (ctx, folder):
        paths = (change.path for change in trees.changes(ctx.git, work.base, work.commit))
        name_files(ctx, "in-checkout", dict.fromkeys(paths, ""), str(folder.tree.path))
        return ctx.all_kept()


def work_in(lane: LaneWorkdir, task: TaskRun, last: Opening) -> tuple[SavedWork, Selection]:
    if changed := lane.files.tree.submodule_changes():
        raise PlanrunError(
            f"{next(iter(changed))} is in a submodule, and no commit here can hold its changes. "
            "Commit them there or undo them, then try again."
        )
    return lane.save_work(task, SavedWork(last.base, last.base, "", last.base, (*last.conflicts,)))


def holds_unsaved(handle: RunHandle, key: str | None) -> bool:
    """Whether deleting the folder would lose anything but packages and caches."""
    with working_in(handle, key) as (ctx, folder):
        if (last := folder.opening) is None:
            return True
        private, found = folder.tree.private, LaneWorkdir(ctx).snapshot(last.base)
        besides = found.left_out or private.set_apart() or folder.tree.submodule_changes()
        return bool(found.tree != _last_taken(ctx, folder, last) or besides)


def name_late_changes(ctx: EffectContext) -> None:
    """As the work is handed over, names what a person has changed since the run last took it."""
    run = ctx.run
    if not ctx.paths.opened(run.origin.id).exists():
        return
    for key in (None, *(task.key for task in run.tasks.values() if task.openings and task.verdict)):
        # Whatever state the person's folder is in, it holds no landing.
        with suppress(PlanrunError, OSError):
            if OpenedFolder(ctx.paths, ctx.checkout, run.origin.id, key).opening:
                name_files(ctx, "in-checkout", *_late_changes(ctx, key))


def _late_changes(ctx: EffectContext, key: str | None) -> tuple[dict[str, str], str]:
    """The reason for each file, and their folder."""
    with in_folder(ctx.paths, ctx.checkout, ctx.run, key) as (there, folder):
        last, where = folder.opening, str(folder.tree.path)
        if not (last and last.tree):
            return {}, where
        now = LaneWorkdir(there).snapshot(last.base).tree
        since = {c.path for c in trees.changes(ctx.git, _last_taken(ctx, folder, last), now)}
        lacked = {c.path for c in trees.changes(ctx.git, ctx.run.head, now)}
    named = {file.path for kept in ctx.run.kept if kept.where == where for file in kept.files}
    return dict.fromkeys((since & lacked) - named, "changed after Submit" if key else ""), where


def _last_taken(ctx: EffectContext, folder: OpenedFolder, last: Opening) -> str:
    """The folder's files as the run last had them, as a tree."""
    tip = folder.tree.private.head_besides(last.base)
    return trees.tree_of(ctx.git, tip) if tip and tip in dict(ctx.run.included) else last.tree
