"""Moves a finished plan into `completed/`, in a commit of its own on the user's branch."""

import time
from contextlib import closing
from pathlib import Path, PurePosixPath

from planrun.engine.messages import effects as fx
from planrun.errors import PlanrunError
from planrun.repo import fast_forward, history, trees
from planrun.runtime.candidate import commit_message
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import plan_path
from planrun.store.journal import Journal

_EDITOR_PATIENCE_S = 3.0


def archive(ctx: EffectContext) -> fx.Landed:
    git, origin = ctx.git, ctx.run.origin
    old = PurePosixPath(origin.plan)
    new = str(old.parent / "completed" / old.name)
    source, target = plan_path(ctx.run), Path(origin.home, new)
    if old.parent.name == "completed":
        return fx.Landed()
    fast_forward.require_branch(ctx.checkout, origin.base_branch)
    if source.exists():
        if target.exists():
            raise PlanrunError(f"{new} exists already.")
        _await_ticks(ctx)
        # The user's own file is moved, so any edits of theirs go with it.
        target.parent.mkdir(exist_ok=True)
        source.rename(target)
    tip = git("rev-parse", "HEAD")
    if blob := trees.blob_at(git, tip, origin.plan):
        moved = {origin.plan: None, new: blob}
        message = commit_message.bookkeeping(ctx, tip, f"Archive the plan: {ctx.run.title}")
        commit = history.commit_tree(git, trees.tree_with(git, tip, moved), message, tip)
        sources = [commit] if origin.home == origin.checkout else []
        fast_forward.fast_forward(ctx.checkout, tip, commit, None, sources, ctx.refs)
    return fx.Landed(new)


def _await_ticks(ctx: EffectContext) -> None:
    """Waits for an editor to save its ticks, which the move would leave behind."""
    gives_up_at = time.monotonic() + _EDITOR_PATIENCE_S
    with closing(Journal(ctx.paths.journal)) as journal:
        while write_marks.pending(ctx.run, journal.mirrored(ctx.run.origin.id)):
            if time.monotonic() > gives_up_at:
                raise PlanrunError(
                    "It has unsaved ticks in an editor. Save it and move it yourself."
                )
            time.sleep(0.05)
