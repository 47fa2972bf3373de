"""Takes tasks' commits back off the run's branch, and keeps the work that does not need them."""

from itertools import product

from planrun.engine.messages import effects as fx
from planrun.engine.messages.kept import Kept, LeftOut
from planrun.engine.rules import checkout
from planrun.engine.state.plan_marks import known_specs
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Untick
from planrun.plan.encoding import decode
from planrun.repo import history, trees
from planrun.runtime import run_branch
from planrun.runtime.candidate import commit_message
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.lane_files import LaneFiles
from planrun.runtime.workdirs.merging import with_markers

_BY_HAND = "add a task that undoes the work, or undo it yourself."


def undo(ctx: EffectContext, effect: fx.Undo) -> fx.HeadAt:
    run, git = ctx.run, ctx.git
    tasks = [run.tasks[key] for key in effect.tasks if run.tasks[key].commit]
    undone = {commit: task for task in tasks for commit in _commits_of(ctx, task)}
    log = git("rev-list", "--parents", "--topo-order", "--reverse", f"{run.base}..{run.head}")
    lineage = [line.split() for line in log.splitlines()]
    first = next((index for index, (commit, *_) in enumerate(lineage) if commit in undone), None)
    if first is None:
        return fx.HeadAt(run.head)
    _require_not_absorbed(ctx, tasks)
    ref = ctx.keep(f"rolled-back/{ctx.effect_id}", run.head)
    lane, since = LaneFiles(ctx), lineage[first:]
    on_users_branch = history.is_ancestor(git, since[0][0], f"refs/heads/{run.origin.base_branch}")
    is_published = on_users_branch or run.push or any(task.landed for task in tasks)
    if is_published or any(len(parents) != 1 for _, *parents in since):
        commits = {commit: undone[commit] for commit, *_ in reversed(since) if commit in undone}
        return fx.HeadAt(_move_back(ctx, _revert(lane, tasks, commits), ref))

    head = since[0][1]
    replayed = [commit for commit, _ in since if commit not in undone]
    for commit in replayed:
        tree = _apply(lane, tasks, head, "cherry-pick", commit, plan_from=commit)
        head = history.commit_tree(git, tree, history.message_of(git, commit), head)
    head = _move_back(ctx, head, ref)
    new_commits = git("rev-list", "--reverse", f"{since[0][1]}..{head}").split()
    return fx.HeadAt(head, tuple(zip(replayed, new_commits, strict=True)))


def _require_not_absorbed(ctx: EffectContext, tasks: list[TaskRun]) -> None:
    """A replay moves a task's changes of a conflicting file into the commit that resolves that."""
    for fix, task in product(ctx.run.tasks.values(), tasks):
        conflict, work = fix.entry.conflict, task.work
        if not (conflict and conflict.joined.rewritten and work):
            continue
        if (task.accepted_at or 0) < (fix.accepted_at or 0):
            changed = {change.path for change in trees.changes(ctx.git, work.base, work.commit)}
            if both := sorted(changed.intersection(conflict.work.conflicts)):
                raise PlanrunError(
                    f"Task {fix.spec.id} has merged task {task.spec.id}'s changes to "
                    f"{', '.join(both[:8])} with other work. Instead, {_BY_HAND}"
                )


def _move_back(ctx: EffectContext, commit: str, ref: str) -> str:
    """Moves the run's branch, and names each file that it takes back. `ref` keeps those."""
    head = run_branch.move(ctx, commit)
    paths = (change.path for change in trees.changes(ctx.git, ctx.run.head, head))
    if files := tuple(LeftOut(path) for path in paths if path != ctx.run.origin.plan):
        ctx.name_kept(Kept("rolled-back", ref, files))
    return head


def _commits_of(ctx: EffectContext, task: TaskRun) -> list[str]:
    """The task's commit, and any that its worker made in the checkout."""
    if task.is_fix_task and task.candidate and not task.candidate.digest:
        return []
    if task.work and checkout.has_own_commits(ctx.run, task):
        # A commit of the plan alone is the user's, and stays.
        span = (
            f"{task.work.base}..{task.commit}^",
            "--",
            f":(exclude,literal){ctx.run.origin.plan}",
        )
        earlier = ctx.git("rev-list", "--first-parent", "--no-merges", *span).split()
        return [task.commit or "", *earlier]
    return [task.commit] if task.commit else []


def _revert(lane: LaneFiles, tasks: list[TaskRun], commits: dict[str, TaskRun]) -> str:
    ctx, head = lane.ctx, lane.ctx.run.head
    for commit, task in commits.items():
        tree = _apply(lane, tasks, head, "revert", commit, plan_from=head)
        subject = commit_message.styled(ctx, head, f"Roll back: {task.spec.title}", "revert")
        body = f"This reverts commit {commit}.\n\nPlanrun-Run: {ctx.run.origin.id}\n"
        head = history.commit_tree(ctx.git, tree, f"{subject}\n\n{body}", head)
    return head


def _apply(
    lane: LaneFiles, tasks: list[TaskRun], head: str, how: str, commit: str, plan_from: str
) -> str:
    """The tree of `head` after a cherry-pick or revert of `commit`, with `tasks` unticked."""
    ctx, plan = lane.ctx, lane.ctx.run.origin.plan
    tree, conflicts = with_markers(lane, head, how, "--no-commit", commit)
    if conflicts:
        raise PlanrunError(
            f"Later work changed the same lines of {', '.join(conflicts[:8])}. "
            f"Roll back the task that did that first. If it was a merge, or you, {_BY_HAND}"
        )
    if (blob := trees.blob_at(ctx.git, plan_from, plan)) is None:
        return tree
    text, encoding = decode(trees.read_blob(ctx.git, blob))
    unticks = [
        Untick(task.spec, tuple(s for s in task.verdict.steps if s not in task.entry.ticked))
        for task in tasks
        if task.verdict and not task.is_fix_task
    ]
    content = encoding.encode(apply_marks(text, unticks, known_specs(ctx.run)))
    stored = ctx.git("hash-object", "-w", "--stdin", stdin=content)
    return trees.tree_with(ctx.git, tree, {plan: trees.Blob(blob.mode, stored)})
