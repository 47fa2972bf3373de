"""Turns what lies in a lane or checkout into a commit under a ref."""

import re
from dataclasses import replace

from planrun.engine.state import TaskRun
from planrun.engine.values import SavedWork
from planrun.repo import history, refs, trees
from planrun.repo.worktree import Contents
from planrun.runtime.job import Job
from planrun.runtime.lane_site import LaneSite
from planrun.runtime.sites import Site


def save_work(site: Site, task: TaskRun, start: SavedWork) -> tuple[SavedWork, Contents]:
    job = site.job
    known = site.stands_at if isinstance(site, LaneSite) else None
    head = known or history.resolve(site.git, "HEAD")
    if isinstance(site, LaneSite):
        parent = start.base
        if head and head != parent:
            refs.keep(job.git, f"{job.refs}/commits/{_name(task)}-{head[:12]}", head)
    else:
        # Commits made in the checkout are the user's history now, and are never rewritten.
        parent = head or start.base
    contents = site.contents(parent, start.theirs)
    return keep_tree(job, task, contents.tree, replace(start, parent=parent)), contents


def keep_tree(job: Job, task: TaskRun, tree: str, like: SavedWork) -> SavedWork:
    message = f"Work on task {task.spec.id}, attempt {task.attempts}\n"
    commit = history.commit_tree(job.git, tree, message, like.parent, sign=False)
    ref = f"{job.refs}/work/{_name(task)}-{commit[:8]}"
    return replace(like, commit=commit, ref=refs.keep(job.git, ref, commit))


def rebase(lane: LaneSite, task: TaskRun, work: SavedWork, onto: str) -> SavedWork:
    """Where the two disagree, the files hold both sides between conflict markers."""
    if (tree := trees.side_by_side(lane.job.git, work.parent, work.commit, onto)) is not None:
        return keep_tree(lane.job, task, tree, replace(work, parent=onto, base=onto))
    lane.show(onto)
    plan = lane.job.run.origin.plan
    conflicts = lane.tree.combine("cherry-pick", "--no-commit", work.commit, plan=plan)
    moved = replace(work, parent=onto, base=onto, conflicts=(*work.conflicts, *conflicts))
    return keep_tree(lane.job, task, lane.contents(onto).tree, moved)


def _name(task: TaskRun) -> str:
    return (
        f"{re.sub(r'[^A-Za-z0-9]+', '-', task.spec.id).strip('-')[:40] or 'task'}.{task.attempts}"
    )
