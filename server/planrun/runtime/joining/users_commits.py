"""The commits that a person has made on the run's branch, or in the folder where they opened it."""

import re
from typing import NamedTuple

from planrun.engine.rules import checkout
from planrun.errors import PlanrunError
from planrun.repo import history, trees
from planrun.runtime import run_branch
from planrun.runtime.candidate import commit_message
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.joining import combine
from planrun.runtime.opened.folder import OpenedFolder
from planrun.runtime.selection.leaks import Leaks

_FROM_THE_FOLDER = "opened"


class Series(NamedTuple):
    base: str
    """The run's head that they began from."""
    tip: str


class HoldsASecret(PlanrunError):
    pass


def waiting(ctx: EffectContext) -> list[Series]:
    """Those that the run's head lacks, oldest first."""
    run, git = ctx.run, ctx.git
    # What is merged while work lies in the checkout lands with that, before any check.
    if not run_branch.takes_in_commits(run) or checkout.awaiting_a_commit(run):
        return []
    tip = history.resolve(git, f"refs/heads/{run.origin.branch}")
    if tip and tip != run.head:
        run_branch.set_aside(ctx, run.head, tip)
    found = [*_kept_under(ctx, run_branch.TO_INCLUDE), *_in_opened_folder(ctx)]
    known, users = dict(run.included), f"refs/heads/{run.origin.base_branch}"
    return [
        each
        for each in found
        if each.tip not in known
        if not any(history.is_ancestor(git, each.tip, had) for had in (each.base, run.head, users))
        if not any(o.tip != each.tip and history.is_ancestor(git, each.tip, o.tip) for o in found)
    ]


def _kept_under(ctx: EffectContext, name: str) -> list[Series]:
    listing = ("for-each-ref", "--sort=committerdate", "--format=%(refname:lstrip=-1)")
    return [Series(*each.split("-")) for each in ctx.git(*listing, f"{ctx.refs}/{name}").split()]


def _in_opened_folder(ctx: EffectContext) -> list[Series]:
    """Counted from what the run last took from there, since an amend may have replaced that."""
    folder = OpenedFolder(ctx.paths, ctx.checkout, ctx.run.origin.id, None)
    if not (made := folder.commits()) or made[1] in dict(ctx.run.included):
        return []
    (base, tip), private = made, folder.tree.private
    if leak := Leaks(ctx, ctx.git, base).in_commits(private.written_since(base, tip)):
        raise HoldsASecret(
            f"The run has not landed. Your commits in {folder.tree.path} hold {leak}. "
            "Amend them to take that out. Then land it."
        )
    private.export(base, tip)
    ctx.keep(f"{_FROM_THE_FOLDER}/{base}-{tip}", tip)
    earlier = {each.tip for each in _kept_under(ctx, _FROM_THE_FOLDER) if each.base == base}
    taken = [commit for commit, _ in ctx.run.included if commit in earlier]
    return [Series(taken[-1] if taken else base, tip)]


def take_in(ctx: EffectContext, head: str, series: Series) -> combine.Combined:
    """They stay as they are if they can. Never a merge, which could undo a rollback."""
    git, (base, tip) = ctx.git, series
    if history.is_ancestor(git, base, head) and history.is_ancestor(git, head, tip):
        return combine.Combined(tip)
    if not history.is_ancestor(git, base, tip):
        if _tasks_in(ctx, f"{tip}..{base}") <= _tasks_in(ctx, f"{base}..{tip}"):
            # They amended or rebased the run's commits. What that changed is their work.
            message = commit_message.styled(
                ctx, base, "Take in changes made on the branch", "chore"
            )
            tip = history.commit_tree(git, trees.tree_of(git, tip), f"{message}\n", base)
        else:
            # They dropped a task's commit. Only a rollback does that, since it takes the tick too.
            base = git("merge-base", base, tip)
    for earlier, _ in ctx.run.included:
        is_between = history.is_ancestor(git, base, earlier) and history.is_ancestor(
            git, earlier, tip
        )
        base = earlier if is_between else base
    commits = git("rev-list", "--first-parent", "--reverse", f"{base}..{tip}").split()
    return combine.replay(ctx, head, base, tip, commits, ours=False)._replace(rewritten=())


def _tasks_in(ctx: EffectContext, span: str) -> set[str]:
    messages = ctx.git("rev-list", "--format=%B", span, "--")
    return set(re.findall(r"(?m)^Planrun-Task: (.*)", messages))
