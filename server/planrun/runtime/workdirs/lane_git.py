"""Takes account of what was done in a lane's private git, before that is written afresh."""

from planrun.repo import trees
from planrun.repo.lanes.lane_worktree import LaneTree
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.keeping import name_files, new_folder
from planrun.runtime.selection.rules import Selection


def keep_history(
    ctx: EffectContext, tree: LaneTree, base: str, found: Selection, name: str
) -> None:
    """`found` is the lane's files against `base`. `name` is for the ref of the lane's commits.

    Those commits go under a ref only if they hold nothing that `found` would keep out of one.
    """
    private = tree.private
    apart = private.set_apart()
    if head := private.head_besides(base):
        paths, text = private.written_since(base, head)
        selected = {change.path for change in trees.changes(tree.git, base, found.tree)}
        if selected.issuperset(paths) and not any(ctx.scanner.secrets_in(text)):
            private.export(base, head)
            ctx.keep(f"commits/{name}-{head[:12]}", head)
        else:
            apart.append(f"the commits up to {head[:7]}, which hold more than its work does")
    if apart:
        kept = new_folder(ctx.kept, f"{ctx.effect_id}-git")
        private.copy_to(kept)
        name_files(ctx, "in-lane-git", dict.fromkeys(apart, ""), str(kept))
        private.give_up()


def starting_point(tree: LaneTree, base: str, files: str) -> str:
    """The commit on which the tree `files` was made, by a worker that was given `base`.

    After `git switch main` or `git reset --hard`, the files lack the run's earlier work. On top of
    `base` they would undo it.
    """
    head = tree.private.head_besides(base)
    fork = head and tree.private.fork_point(base, head)
    if not fork or fork == base:
        return base
    earlier = {change.path for change in trees.changes(tree.git, fork, base)}
    # After `commit --amend` or `reset --soft`, the files still have that work.
    for seen in (files, *([head] if head and tree.private.switched_from() else [])):
        if earlier.difference(change.path for change in trees.changes(tree.git, fork, seen)):
            return fork
    return base
