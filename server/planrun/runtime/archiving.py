"""Moves a finished plan into `completed/`, in a commit of its own on the user's branch."""

import time
from pathlib import Path, PurePosixPath

from planrun.engine import effects as fx
from planrun.errors import PlanrunError
from planrun.repo import history, landing, trees
from planrun.runtime import messages, mirror
from planrun.runtime.job import Job
from planrun.runtime.plan_file import plan_path
from planrun.store.journal import Journal

_EDITOR_PATIENCE_S = 3.0


def archive(job: Job) -> fx.Landed:
    git, origin = job.git, job.run.origin
    old = PurePosixPath(origin.plan)
    new = str(old.parent / "completed" / old.name)
    source, target = plan_path(job.run), Path(origin.home, new)
    if old.parent.name == "completed":
        return fx.Landed()
    landing.require_branch(job.checkout, origin.base_branch)
    if source.exists():
        if target.exists():
            raise PlanrunError(f"{new} exists already.")
        _await_ticks(job)
        # The user's own file is moved, so any edits of theirs go with it.
        target.parent.mkdir(exist_ok=True)
        source.rename(target)
    tip = git("rev-parse", "HEAD")
    if blob := trees.blob_at(git, tip, origin.plan):
        moved = {origin.plan: None, new: blob}
        message = messages.bookkeeping(job, tip, f"Archive the plan: {job.run.title}")
        commit = history.commit_tree(git, trees.tree_with(git, tip, moved), message, tip)
        sources = [commit] if origin.home == origin.checkout else []
        landing.fast_forward(job.checkout, tip, commit, None, sources, job.refs)
    return fx.Landed(new)


def _await_ticks(job: Job) -> None:
    """Ticks that are only in an editor's buffer would be left behind."""
    journal = Journal(job.places.journal)
    gives_up_at = time.monotonic() + _EDITOR_PATIENCE_S
    try:
        while mirror.pending(job.run, journal.mirrored(job.run.origin.id)):
            if time.monotonic() > gives_up_at:
                raise PlanrunError(
                    "It has unsaved ticks in an editor. Save it and move it yourself."
                )
            time.sleep(0.05)
    finally:
        journal.close()
