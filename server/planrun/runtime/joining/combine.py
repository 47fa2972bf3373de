"""The two ways to join two lines of commits. Neither moves a branch."""

from collections.abc import Sequence
from typing import NamedTuple

from planrun.engine.state.plan_marks import known_specs
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Tick
from planrun.plan.encoding import decode
from planrun.repo import history, trees
from planrun.runtime import run_branch
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.lane_files import LaneFiles
from planrun.runtime.workdirs.merging import merge_with_markers, merged_plan, with_markers


class Combined(NamedTuple):
    commit: str
    """Has one side alone of each file in `conflicts`."""
    conflicts: Sequence[str] = ()
    marked: str = ""
    """Its tree, with conflict markers in those files."""
    rewritten: tuple[tuple[str, str], ...] = ()


def merge(
    ctx: EffectContext, head: str, theirs: str, message: str, base: str | None = None
) -> Combined:
    """`base` is work that `theirs` has by a squash, which git would take for new on both sides."""
    if history.is_ancestor(ctx.git, head, theirs):
        return Combined(theirs)
    lane = LaneFiles(ctx)
    merged = (
        _all_at_once(lane, theirs, base, head) if base else merge_with_markers(lane, head, theirs)
    )
    base = base or ctx.git("merge-base", head, theirs)
    return _merge_commit(ctx, *merged, message, base, head, theirs)


def merge_in_two_steps(
    ctx: EffectContext, head: str, theirs: str, message: str, landed: str
) -> Combined:
    """For a branch with a copy of only some of `landed`, a part of which `head` may revert."""
    lane, base = LaneFiles(ctx), ctx.git("merge-base", head, theirs)
    marked, first = merge_with_markers(lane, landed, theirs)
    restored = history.commit_tree(ctx.git, marked, "The landed work\n", theirs, sign=False)
    marked, second = _all_at_once(lane, restored, landed, head)
    return _merge_commit(ctx, marked, sorted({*first, *second}), message, base, head, theirs)


def _merge_commit(
    ctx: EffectContext, marked: str, conflicts: list[str], message: str, base: str, *sides: str
) -> Combined:
    head, theirs = sides
    marked = trees.tree_with(ctx.git, marked, merged_plan(ctx, base, head, theirs))
    tree = _with_side_of(ctx, marked, theirs, conflicts)
    return Combined(history.commit_tree(ctx.git, tree, message, *sides), conflicts, marked)


def replay(
    ctx: EffectContext, onto: str, base: str, tip: str, commits: Sequence[str], *, ours: bool
) -> Combined:
    """Makes `commits`, from `base` to `tip`, again on `onto`. `ours` says they are the run's."""
    git, lane = ctx.git, LaneFiles(ctx)
    marked, conflicts = _all_at_once(lane, onto, base, tip)
    if ours:
        marked = trees.tree_with(git, marked, merged_plan(ctx, base, tip, onto))
    whole = _with_side_of(ctx, marked, onto, conflicts)
    head, rewritten = onto, []
    of_tasks = {task.commit: task for task in ctx.run.tasks.values() if task.verdict}
    for commit in commits:
        # The last one also gets what only a merge commit had, such as a conflict's resolution.
        tree = whole if commit == commits[-1] else _picked(lane, head, commit)
        if (task := of_tasks.get(commit)) and task.verdict and not task.is_fix_task:
            tree = _with_tick(ctx, tree, Tick(task.spec, task.verdict.steps))
        if task or tree != trees.tree_of(git, head):
            head = history.commit_like(git, commit, tree, head)
            rewritten.append((commit, head))
    lane.show(head)
    return Combined(head, conflicts, marked, tuple(rewritten))


def _all_at_once(lane: LaneFiles, onto: str, base: str, tip: str) -> tuple[str, list[str]]:
    git = lane.ctx.git
    squashed = history.commit_tree(
        git, trees.tree_of(git, tip), "The other side\n", base, sign=False
    )
    return with_markers(lane, onto, "cherry-pick", "--no-commit", squashed)


def _picked(lane: LaneFiles, head: str, commit: str) -> str:
    marked, conflicts = _all_at_once(lane, head, f"{commit}^", commit)
    return _with_side_of(lane.ctx, marked, head, conflicts)


def _with_side_of(ctx: EffectContext, tree: str, side: str, paths: Sequence[str]) -> str:
    blobs = {path: trees.blob_at(ctx.git, side, path) for path in paths}
    files = {
        path: None if blob and blob.mode == trees.FOLDER else blob for path, blob in blobs.items()
    }
    return trees.tree_with(ctx.git, tree, files)


def _with_tick(ctx: EffectContext, tree: str, tick: Tick) -> str:
    """A clone knows a task's commit by its tick, which a conflict in the plan has dropped."""
    if ctx.run.origin.plan_ignored or (blob := run_branch.plan_blob(ctx, tree)) is None:
        return tree
    text, encoding = decode(trees.read_blob(ctx.git, blob))
    content = encoding.encode(apply_marks(text, [tick], known_specs(ctx.run)))
    stored = ctx.git("hash-object", "-w", "--stdin", stdin=content)
    return trees.tree_with(ctx.git, tree, {ctx.run.origin.plan: trees.Blob(blob.mode, stored)})
