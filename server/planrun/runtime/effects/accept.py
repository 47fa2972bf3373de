"""Accept and Record: put a checked candidate, or the plan alone, on the run's branch."""

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import READ_ONLY_ROLES
from planrun.engine.rules import checkout
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import Run, TaskRun
from planrun.errors import PlanrunError
from planrun.plan.tasks.boxless import is_boxless
from planrun.repo import history, trees
from planrun.runtime.candidate import commit_message
from planrun.runtime.candidate.task_plan import plan_for
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.run_branch import move, plan_blob, plan_entry

_UPDATE = "Update the plan"


def accept(ctx: EffectContext, effect: fx.Accept) -> fx.HeadAt:
    """Moves the run's branch to the candidate, remade if its verdict or the plan changed.

    Only its message, its plan and its parent are ever remade, and never its code.
    """
    git, task, commit = ctx.git, ctx.run.tasks[effect.task], effect.candidate
    assert task.candidate is not None
    if _needs_no_commit(ctx.run, task):
        return record(ctx)
    checked_on = git("rev-parse", f"{commit}^")
    parent = checked_on if task.candidate.onto == effect.onto else _head_for(ctx, checked_on)
    plan = plan_for(ctx, task, parent, effect.verdict.steps, task.candidate)
    old = plan_blob(ctx, commit)
    checked_message = history.message_of(git, commit)
    message = commit_message.with_verdict(ctx, task, checked_message, effect.verdict)
    same_plan = all(blob == old for blob in plan.entry.values())
    if message != checked_message or not same_plan or plan.first or parent != checked_on:
        parent = _with_files(ctx, parent, _UPDATE, plan.first) if plan.first else parent
        commit = history.commit_tree(git, trees.tree_with(git, commit, plan.entry), message, parent)
    if task.entry.conflict and len(sides := git("rev-parse", f"{parent}^@").split()) > 1:
        # By itself, the merge below it lacks the run's side of the conflict.
        commit = history.commit_tree(git, trees.tree_of(git, commit), message, *sides)
    return fx.HeadAt(move(ctx, commit), plan_behind=plan.behind)


def _head_for(ctx: EffectContext, candidate: str) -> str:
    """The parent for a commit that was checked on top of `candidate`, which is accepted by now."""
    run = ctx.run
    if {change.path for change in trees.changes(ctx.git, candidate, run.head)} - {run.origin.plan}:
        raise PlanrunError(
            "It was checked on other code than the run's branch now has. That is a bug in "
            "planrun: please report it, and roll this task back to run it again."
        )
    return run.head


def _needs_no_commit(run: Run, task: TaskRun) -> bool:
    """Whether the task changed nothing, has no tick to carry, and ran no step."""
    assert task.candidate is not None
    moved = task.work is not None and task.work.parent != task.candidate.onto
    if (
        task.candidate.digest
        or task.entry.conflict
        or (moved and checkout.has_own_commits(run, task))
    ):
        return False
    only_words = task.role in READ_ONLY_ROLES or kind_of(run).only_checks(task)
    # A task with no box has no record but its commit.
    return task.is_fix_task or (
        only_words and run.origin.plan_ignored and not is_boxless(task.spec)
    )


def record(ctx: EffectContext) -> fx.HeadAt:
    """Commits the plan's skips, notes and edits, if the run's branch lacks them."""
    return fx.HeadAt(commit_plan(ctx, ctx.run.head, _UPDATE, {}))


def commit_plan(
    ctx: EffectContext, head: str, what: str, files: dict[str, trees.Blob | None]
) -> str:
    """Moves the run's branch to `head`, plus a commit of the plan and `files` if they differ."""
    return move(ctx, _with_files(ctx, head, what, files | plan_entry(ctx, plan_blob(ctx, head))))


def _with_files(
    ctx: EffectContext, head: str, what: str, files: dict[str, trees.Blob | None]
) -> str:
    """`head`, plus a commit that belongs to no task if `files` differ from it."""
    tree = trees.tree_with(ctx.git, head, files)
    if tree == trees.tree_of(ctx.git, head):
        return head
    message = commit_message.bookkeeping(ctx, head, f"{what}: {ctx.run.title}")
    message += commit_message.accepted_doubts(ctx.run)
    return history.commit_tree(ctx.git, tree, message, head)
