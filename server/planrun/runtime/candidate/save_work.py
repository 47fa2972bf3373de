"""Turns what lies in a lane or checkout into a commit under a ref."""

import re
from dataclasses import replace

from planrun.engine.messages.values import SavedWork
from planrun.engine.state.run import TaskRun
from planrun.repo import history, refs, trees
from planrun.repo.snapshot import Contents
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.base import Workdir
from planrun.runtime.workdirs.lane import LaneWorkdir


def save_work(workdir: Workdir, task: TaskRun, start: SavedWork) -> tuple[SavedWork, Contents]:
    ctx = workdir.ctx
    known = workdir.stands_at if isinstance(workdir, LaneWorkdir) else None
    head = known or history.resolve(workdir.git, "HEAD")
    if isinstance(workdir, LaneWorkdir):
        parent = start.base
        if head and head != parent:
            refs.keep(ctx.git, f"{ctx.refs}/commits/{_name(task)}-{head[:12]}", head)
    else:
        # Commits made in the checkout are the user's history now, and are never rewritten.
        parent = head or start.base
    contents = workdir.contents(parent, start.theirs)
    return keep_tree(ctx, task, contents.tree, replace(start, parent=parent)), contents


def keep_tree(ctx: EffectContext, task: TaskRun, tree: str, like: SavedWork) -> SavedWork:
    message = f"Work on task {task.spec.id}, attempt {task.attempts}\n"
    commit = history.commit_tree(ctx.git, tree, message, like.parent, sign=False)
    ref = f"{ctx.refs}/work/{_name(task)}-{commit[:8]}"
    return replace(like, commit=commit, ref=refs.keep(ctx.git, ref, commit))


def rebase(lane: LaneWorkdir, task: TaskRun, work: SavedWork, onto: str) -> SavedWork:
    """Where the two disagree, the files hold both sides between conflict markers."""
    if (tree := trees.side_by_side(lane.ctx.git, work.parent, work.commit, onto)) is not None:
        return keep_tree(lane.ctx, task, tree, replace(work, parent=onto, base=onto))
    lane.show(onto)
    plan = lane.ctx.run.origin.plan
    conflicts = lane.tree.combine("cherry-pick", "--no-commit", work.commit, plan=plan)
    moved = replace(work, parent=onto, base=onto, conflicts=(*work.conflicts, *conflicts))
    return keep_tree(lane.ctx, task, lane.contents(onto).tree, moved)


def _name(task: TaskRun) -> str:
    return (
        f"{re.sub(r'[^A-Za-z0-9]+', '-', task.spec.id).strip('-')[:40] or 'task'}.{task.attempts}"
    )
