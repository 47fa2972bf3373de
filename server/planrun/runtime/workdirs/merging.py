"""Merges and rebases, which git carries out in a lane."""

from dataclasses import replace

from planrun.engine.messages.values import SavedWork
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.plan.encoding import decode
from planrun.repo import history, trees
from planrun.runtime import run_branch
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.plan_rewrites import with_rewrites
from planrun.runtime.workdirs.base import keep_tree
from planrun.runtime.workdirs.lane_files import LaneFiles


def rebase(lane: LaneFiles, task: TaskRun, work: SavedWork, onto: str) -> SavedWork:
    """Puts `work` on top of `onto`. Where the two disagree, the files get conflict markers."""
    lane.show(onto)
    plan = lane.ctx.run.origin.plan
    conflicts = lane.tree.combine("cherry-pick", "--no-commit", work.commit, plan=plan)
    moved = replace(work, parent=onto, base=onto, conflicts=(*work.conflicts, *conflicts))
    if conflicts:
        lane.git("add", "--update")
    moved = keep_tree(lane.ctx, task, lane.git("write-tree"), moved)
    # Changes that are left staged would later be taken for a person's.
    lane.reset(moved.commit)
    return moved


def merged(lane: LaneFiles, ours: str, theirs: str) -> str:
    """A merge commit of the two, or `theirs` if that has all of `ours`."""
    ctx, name = lane.ctx, lane.ctx.run.origin.base_branch
    if history.is_ancestor(ctx.git, ours, theirs):
        return theirs
    tree, conflicts = merge_with_markers(lane, ours, theirs)
    if conflicts:
        raise PlanrunError(
            f"It conflicts with newer commits on {name}, in {', '.join(conflicts[:8])}."
        )
    plan = merged_plan(ctx, ctx.git("merge-base", ours, theirs), ours, theirs)
    tree = trees.tree_with(ctx.git, tree, plan)
    return history.commit_tree(ctx.git, tree, merge_message(ctx, f"branch '{name}'"), ours, theirs)


def merge_message(ctx: EffectContext, what: str) -> str:
    return f"Merge {what} into {ctx.run.origin.branch}\n"


def merge_with_markers(lane: LaneFiles, ours: str, theirs: str) -> tuple[str, list[str]]:
    options = ("--no-ff", "--no-commit", "--no-autostash", "--no-verify-signatures")
    return with_markers(lane, ours, "merge", *options, theirs)


def with_markers(lane: LaneFiles, head: str, *command: str) -> tuple[str, list[str]]:
    """The tree that a merge, cherry-pick or revert makes of `head`, and the files in conflict."""
    lane.show(head)
    conflicts = lane.tree.combine(*command, plan=lane.ctx.run.origin.plan)
    if conflicts:
        lane.git("add", "--", *map(history.literal, conflicts))
    tree = lane.git("write-tree")
    lane.show(head)
    return tree, conflicts


def merged_plan(ctx: EffectContext, base: str, ours: str, theirs: str) -> run_branch.PlanEntry:
    """The plan for a merge: the user's text, with the run's marks and its tasks' edits."""
    git, plan = ctx.git, ctx.run.origin.plan
    ancestor = trees.blob_at(git, base, plan)
    their_blob = trees.blob_at(git, theirs, plan)
    if their_blob == ancestor:
        return run_branch.plan_entry(ctx, run_branch.plan_blob(ctx, ours))
    if their_blob is None:
        return {plan: None}
    text, unlanded = decode(trees.read_blob(git, their_blob))[0], ctx.run.unlanded_rewrites
    return run_branch.plan_entry(ctx, their_blob, text=with_rewrites(ctx, text, unlanded).text)
