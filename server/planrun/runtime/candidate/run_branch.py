"""Moves the run's branch. The journal says where it should stand, not the other way round."""

from pathlib import Path

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import READ_ONLY_ROLES
from planrun.engine.state.plan_marks import marked
from planrun.engine.state.run import Run, TaskRun
from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.plan.edits.marks import Mark, Tick
from planrun.plan.encoding import decode
from planrun.repo import history, refs, trees
from planrun.repo.trees import Blob
from planrun.runtime.candidate import commit_message
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.plan_file.read import read_text
from planrun.store.atomic_write import write_atomically


def accept(ctx: EffectContext, effect: fx.Accept) -> fx.HeadAt:
    """The accepted commit is the candidate, unless its verdict or the plan's notes have changed."""
    git, task, commit = ctx.git, ctx.run.tasks[effect.task], effect.candidate
    assert task.candidate is not None
    if _needs_no_commit(ctx.run, task):
        return record(ctx)
    tick = [] if task.entry.mends else [Tick(task.spec, effect.verdict.steps)]
    entry = plan_entry(ctx, commit, *tick, text=task.candidate.plan_text)
    checked_message = history.message_of(git, commit)
    message = commit_message.with_verdict(ctx, task, checked_message, effect.verdict)
    same_plan = all(trees.blob_at(git, commit, path) == blob for path, blob in entry.items())
    if message != checked_message or not same_plan:
        tree = trees.tree_with(git, commit, entry)
        commit = history.commit_tree(git, tree, message, f"{commit}^")
    return fx.HeadAt(move(ctx, commit))


def _needs_no_commit(run: Run, task: TaskRun) -> bool:
    """It changed nothing, has no tick to carry, and is evidence of nothing that was run."""
    assert task.candidate is not None
    if task.candidate.digest or (
        task.work and task.work.parent != task.candidate.onto and run.in_checkout(task)
    ):
        return False
    only_words = task.role in READ_ONLY_ROLES or run.is_goal(task)
    return task.entry.mends is not None or (only_words and run.origin.plan_ignored)


def record(ctx: EffectContext) -> fx.HeadAt:
    git, head = ctx.git, ctx.run.head
    tree = trees.tree_with(git, head, plan_entry(ctx, head))
    if tree != trees.tree_of(git, head):
        message = commit_message.bookkeeping(ctx, head, f"Update the plan: {ctx.run.title}")
        head = history.commit_tree(git, tree, message, head)
    return fx.HeadAt(move(ctx, head))


def plan_entry(
    ctx: EffectContext, like: str, *more: Mark, text: str | None = None
) -> dict[str, Blob | None]:
    """The plan as the run's branch should have it. Nothing, for a plan that git ignores."""
    origin = ctx.run.origin
    if origin.plan_ignored:
        return {}
    old = trees.blob_at(ctx.git, like, origin.plan)
    try:
        _, encoding = read_text(Path(origin.home, origin.plan))
    except PlanrunError:
        _, encoding = decode(trees.read_blob(ctx.git, old))
    content = encoding.encode(marked(ctx.run, ctx.run.plan_text if text is None else text, *more))
    if old and trees.holds_exactly(old, content):
        return {origin.plan: old}
    stored = trees.store_blob(ctx.git, origin.plan, content)
    return {origin.plan: Blob(old.mode if old else "100644", stored)}


def move(ctx: EffectContext, commit: str) -> str:
    """Compare-and-swap from the head that the journal knows. Gives the new head.

    The commit is written down first, so that doing this again after a crash picks the same one.
    """
    git, name = ctx.git, ctx.run.origin.branch
    chosen = ctx.folder / "commit"
    if chosen.exists():
        commit = chosen.read_text()
    write_atomically(chosen, commit.encode())
    fault_point("branch:chosen")
    if commit != ctx.run.head and ctx.checkout.has_checked_out(name):
        raise PlanrunError(
            f"The run's branch {name} is checked out, and moving it would leave that checkout "
            "with changes that undo the work. Switch it to another branch, then retry."
        )
    if not refs.swap_branch(git, name, commit, ctx.run.head or None):
        # Nothing has checked what somebody else put there, so it is kept, but not built on.
        stray = history.resolve(git, f"refs/heads/{name}")
        if stray:
            refs.keep(git, f"{ctx.refs}/stray/{stray[:12]}", stray)
        if not refs.swap_branch(git, name, commit, stray):
            raise PlanrunError(f"Something else keeps moving {name}. Stop it, then retry.")
    return commit
