"""Makes an opened folder ready. What a person has there is never written over unsaved."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from planrun.engine.messages.kept import Kept
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import CheckResult
from planrun.repo import trees
from planrun.runtime.masking import masked
from planrun.runtime.opened.context import working_in
from planrun.runtime.opened.folder import OpenedFolder, Opening
from planrun.runtime.opened.save import work_in
from planrun.runtime.runs.repository import RunHandle
from planrun.runtime.sandbox import siblings
from planrun.runtime.workdirs import lane_git
from planrun.runtime.workdirs.lane import LaneWorkdir


class Ready(NamedTuple):
    path: Path
    failed_setup: CheckResult | None = None
    conflicts: tuple[str, ...] = ()
    kept: tuple[Kept, ...] = ()
    """What an earlier opening had left there."""
    is_behind: bool = False
    """The run has moved on, and the folder has changes that an update would take away."""


def open_task(handle: RunHandle, key: str, say: Callable[[str], None]) -> Ready:
    """A folder that is open already is left alone, unless its submission failed on a newer head."""
    run, task = handle.state, handle.state.tasks[key]
    if run.in_checkout(task):
        return Ready(Path(run.origin.checkout))
    with working_in(handle, key, say) as (ctx, folder):
        lane, last, onto, earlier = LaneWorkdir(ctx), folder.opening, run.onto(task), task.work
        is_unsaved = False
        if last and last.number == task.openings:
            if not (task.done_by and task.phase is Phase.FAILED and last.base != onto):
                return Ready(lane.path)
            earlier, found = work_in(lane, task, last)
            is_unsaved = found.tree != last.tree
            _clear(lane, last)
        elif last and lane.snapshot(last.base).tree == last.tree:
            _clear(lane, last)
        folder.note(None)
        start, failed = lane.lay_out(task, earlier, onto)
        tree = "" if is_unsaved else lane.snapshot(onto).tree
        folder.note(Opening(task.openings, onto, tree, list(start.conflicts)))
        return _ready(lane, failed)._replace(conflicts=tuple(start.conflicts))


def open_run(handle: RunHandle, say: Callable[[str], None]) -> Ready:
    head = handle.state.head
    with working_in(handle, None, say) as (ctx, folder):
        lane, last = LaneWorkdir(ctx), folder.opening
        if last and (last.base == head or _has_more_than_the_run(lane, folder, last)):
            return Ready(lane.path, is_behind=last.base != head)
        if last:
            _clear(lane, last)
        folder.note(None)
        failed = lane.prepare(head)
        lane.files.renew_private_git(head)
        folder.note(Opening(0, head, trees.tree_of(ctx.git, head)))
        return _ready(lane, failed)


def _has_more_than_the_run(lane: LaneWorkdir, folder: OpenedFolder, last: Opening) -> bool:
    tip = folder.tree.private.head_besides(last.base)
    if tip and tip not in dict(lane.ctx.run.included):
        return True
    return bool(trees.changes(lane.git, tip or last.base, lane.snapshot(tip or last.base).tree))


def _clear(lane: LaneWorkdir, last: Opening) -> None:
    """Its work is saved. This keeps the rest, which a checkout would sweep away."""
    files, found = lane.files, lane.snapshot(last.base)
    lane_git.keep_history(lane.ctx, files.tree, last.base, found, "opened")
    files.keep_left_out(found)
    files.lane.may_hold_work = False


def _ready(lane: LaneWorkdir, failed: CheckResult | None) -> Ready:
    ctx = lane.ctx
    siblings.link(lane.path, Path(ctx.run.origin.home))
    return Ready(lane.path, masked(failed, ctx.mask, None), kept=ctx.all_kept())
