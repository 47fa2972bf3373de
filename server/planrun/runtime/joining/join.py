"""Works out the head that has all that the run must take in before it goes on, or lands."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Conflict, Joined, SavedWork
from planrun.engine.state.plan_marks import marked
from planrun.errors import PlanrunError
from planrun.repo import history, trees
from planrun.repo.landing.arrival import landed_as
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.joining import combine, users_commits
from planrun.runtime.joining.arrival import arrival
from planrun.runtime.joining.combine import Combined
from planrun.runtime.workdirs.merging import merge_message

PUSHED_BRANCH, UPSTREAM = "remote/branch", "remote/base"
"""Under the run's refs: its own branch and the user's, as the remote had them at the last push."""


class _Step(NamedTuple):
    result: Combined
    theirs: str
    against: str
    joined: Joined


class _LostWork(PlanrunError):
    pass


def join(ctx: EffectContext, effect: fx.Merge) -> fx.HeadAt | fx.Conflicted | fx.Refused:
    """A conflict waits for the landing, since the work that is still to come may change it."""
    joining = _Joining(ctx)
    try:
        for step in joining.steps(effect):
            if not step.result.conflicts:
                joining.head, joining.joined = step.result.commit, step.joined
            elif effect.to_land:
                return fx.Conflicted(_conflict(ctx, step))
    except (_LostWork, users_commits.HoldsASecret) as error:
        if effect.to_land:
            return fx.Refused(str(error))
    return fx.HeadAt(joining.head, joined=None if joining.joined == Joined() else joining.joined)


def users_tip(ctx: EffectContext) -> str:
    origin = ctx.run.origin
    if (tip := history.resolve(ctx.git, f"refs/heads/{origin.base_branch}")) is None:
        raise PlanrunError(
            f"The branch {origin.base_branch} is gone. Restore it and land the run, "
            f"or cancel the run and merge {origin.branch} where you want it."
        )
    return tip


class _Joining:
    """Each step begins where the last one that had no conflict ended."""

    def __init__(self, ctx: EffectContext) -> None:
        self._ctx, self._run, self._git = ctx, ctx.run, ctx.git
        self.head, self.joined = ctx.run.head, Joined()

    def steps(self, effect: fx.Merge) -> Iterator[_Step]:
        for series in users_commits.waiting(self._ctx):
            yield self._including(users_commits.take_in(self._ctx, self.head, series), *series)
        if effect.own_branch_only:
            return
        for_a_request = self._run.by_request and effect.to_land and not self._lands_early
        if for_a_request and (pushed := self._fetched(PUSHED_BRANCH)):
            base = self._copy_in(pushed)
            message = merge_message(self._ctx, f"the remote's {self._run.origin.branch}")
            result = combine.merge(self._ctx, self.head, pushed, message, base)
            yield self._including(
                result, base or self._git("merge-base", self.head, pushed), pushed
            )
        yield from self._with_users_branch(only_if_rewritten=for_a_request)
        if for_a_request and (upstream := self._fetched(UPSTREAM)):
            yield from self._with_upstream(upstream)

    @property
    def _lands_early(self) -> bool:
        """A task in the checkout needs the user's own branch, even in a run by pull request."""
        return bool(self._run.to_do) or any(
            self._run.in_checkout(t) and t.verdict and not t.landed
            for t in self._run.tasks.values()
        )

    def _fetched(self, name: str) -> str | None:
        """None too if the head has it already."""
        tip = history.resolve(self._git, f"{self._ctx.refs}/{name}")
        return None if tip is None or history.is_ancestor(self._git, tip, self.head) else tip

    def _copy_in(self, tip: str) -> str | None:
        """An earlier head that `tip` has, though git would not take it for the base of a merge.

        It has been squashed or rebased there, or rolled back here. Merged as it is, `tip` would
        bring back all that the run has taken back since.
        """
        run, git = self._run, self._git
        former = (f"{self._ctx.refs}/{name}" for name in ("rolled-back", "replayed"))
        if heads := git("for-each-ref", "--format=%(objectname)", *former).split():
            shared = git.maybe("merge-base", tip, *heads)
            if shared and not history.is_ancestor(git, shared, self.head):
                return shared
        if not run.push:
            return None
        was_landed = run.fork != run.footing and run.fork == run.push.commit
        copy = run.footing if was_landed else arrival(run, run.push.commit, tip)
        return run.push.commit if copy and not history.is_ancestor(git, copy, self.head) else None

    def _including(self, result: Combined, base: str, tip: str) -> _Step:
        included = (*self.joined.included, (tip, history.subject_of(self._git, tip)))
        joined = replace(self.joined, included=included)
        old, new = (trees.text_at(self._git, each, self._run.origin.plan) for each in (base, tip))
        if old and new and marked(self._run, old) != marked(self._run, new):
            joined = replace(joined, plan_edits=(*joined.plan_edits, (old, new)))
        return _Step(result, tip, "commits on its own branch", joined)

    def _with_users_branch(self, *, only_if_rewritten: bool) -> Iterator[_Step]:
        """A pull request does not publish the commits that the user has made since it began."""
        run, git, tip = self._run, self._git, users_tip(self._ctx)
        name = run.origin.base_branch
        is_rewritten = run.fork != run.footing or not history.is_ancestor(git, run.footing, tip)
        if only_if_rewritten and (run.push or not is_rewritten):
            # What is pushed cannot be replayed without force.
            return
        message = merge_message(self._ctx, f"branch '{name}'")
        if is_rewritten and self._may_bring_back(tip):
            result = combine.merge_in_two_steps(self._ctx, self.head, tip, message, run.fork)
        elif is_rewritten:
            self._ctx.keep(f"replayed/{self._ctx.effect_id}", run.head)
            result = combine.replay(self._ctx, tip, run.fork, self.head, self._own(), ours=True)
        elif tip == run.footing:
            return
        elif history.is_ancestor(git, tip, self.head):
            result = Combined(self.head)
        else:
            result = combine.merge(self._ctx, self.head, tip, message, self._copy_in(tip))
        joined = replace(self.joined, footing=tip, rewritten=result.rewritten)
        yield _Step(result, tip, f"newer commits on {name}", joined)

    def _own(self) -> list[str]:
        """The run's unlanded commits, oldest first, without its merges of the user's branch."""
        run, listing = self._run, ("rev-list", "--first-parent", "--parents", "--reverse")
        lineage = map(str.split, self._git(*listing, f"{run.fork}..{self.head}").splitlines())
        return [
            commit
            for commit, _, *merged in lineage
            if not any(history.is_ancestor(self._git, each, run.footing) for each in merged)
        ]

    def _may_bring_back(self, tip: str) -> bool:
        """Whether the user's branch has lost landed work, whose ticks the run would land again."""
        run, git = self._run, self._git
        of_the_run = ("--fixed-strings", f"--grep=Planrun-Run: {run.origin.id}", "--format=%B")
        there = re.findall(r"(?m)^ *Planrun-Task: (.*)", git("rev-list", *of_the_run, tip, "--"))
        lost = [
            task.spec.id
            for task in run.tasks.values()
            if task.landed and task.commit and task.spec.id not in there
            if not history.is_ancestor(git, task.landed_as or task.commit, tip)
        ]
        if lost and landed_as(git.folder, run.base, run.fork, tip, run.origin.plan):
            return False
        if lost and not run.land_asked:
            raise _LostWork(
                f"The run has not landed. {run.origin.base_branch} no longer has the commit of "
                f"task {', '.join(lost[:8])}, and landing would bring that back. Make sure that "
                "you want it. Then land it."
            )
        return bool(lost)

    def _with_upstream(self, tip: str) -> Iterator[_Step]:
        """Only where the request could not be merged as it is, or would repeat a squashed one."""
        name, base = f"the remote's {self._run.origin.base_branch}", self._copy_in(tip)
        result = combine.merge(self._ctx, self.head, tip, merge_message(self._ctx, name), base)
        if result.conflicts or base:
            yield _Step(result, tip, f"newer commits on {name}", replace(self.joined, upstream=tip))


def _conflict(ctx: EffectContext, step: _Step) -> Conflict:
    onto, files = step.result.commit, tuple(step.result.conflicts)
    commit = history.commit_tree(ctx.git, step.result.marked, "A conflict\n", onto, sign=False)
    work = SavedWork(commit, onto, ctx.keep(f"conflicts/{commit[:12]}", commit), onto, files)
    return Conflict(ctx.run.head, step.theirs, step.against, work, step.joined)
