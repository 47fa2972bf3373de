"""A stand-in for git and the remote, which answers as `runtime/joining` and its effects do."""

from dataclasses import replace

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Conflict, Joined, SavedWork
from planrun.engine.rules import checkout
from planrun.runtime.run_branch import takes_in_commits

OWN, USERS, UPSTREAM = "the run's branch", "the user's branch", "the remote's base"


class Branches:
    def __init__(self, chance):
        self._sometimes, self._commit = chance.sometimes, chance.commit
        self.tips = {}
        """By branch: its newest commit, if the run's head lacks that."""
        self.clashing = set()
        """The branches that conflict with the run's work."""
        self.is_rewritten = False
        self.pushed = self.merged = None
        """The last head that the remote has as the run's branch, and in its base."""
        self.arrived = {}
        """By each head that the user's branch has: the commit that has it."""
        self._unnoticed = False
        """Whether a commit on the run's branch has yet to be set aside."""

    def commit_on(self, branch):
        self.tips[branch] = self._commit()
        self.clashing |= {branch} if self._sometimes(0.4) else set()
        self.is_rewritten |= branch == USERS and self._sometimes(0.3)
        self._unnoticed |= branch == OWN

    def arrive(self, head, *, squashed):
        """The user merges the run by hand, or pulls its merged request."""
        if head not in self.arrived:
            self.arrived[head] = self.tips[USERS] = self._commit() if squashed else head

    def outcome(self, run, effect):
        match effect:
            case fx.Merge():
                return self._merge(run, effect)
            case fx.Land() | fx.Push() if self._has_own(run):
                return fx.BaseMoved()
            case fx.Land(commit, by_pulling=True):
                assert commit == self.merged, "it pulled a request that is not merged"
                self.arrive(commit, squashed=True)
                return self.outcome(run, fx.Land(commit))
            case fx.Land(commit) | fx.Push(commit) if commit in self.arrived:
                found = self.arrived[commit]
                if self.tips.get(USERS) == found:
                    self._take(USERS)
                return fx.Landed(landed_as=None if found == commit else found)
            case fx.Land() if USERS in self.tips:
                return fx.BaseMoved()
            case fx.Land(commit):
                self.arrived[commit] = commit
                return fx.Landed()
            case fx.Push(commit) if commit == self.merged:
                return fx.MergedUpstream()
            case fx.Push() if self._to_join(run, fx.Merge(to_land=True)):
                return fx.BaseMoved()
            case fx.Push(commit):
                self.pushed = commit
                refused = self._sometimes(0.2)
                return fx.Pushed("origin", *(("", "no tool") if refused else ("a url", "")))
            case fx.Accept(key) if conflict := run.tasks[key].entry.conflict:
                self._resolve(conflict)
        met_others, self._unnoticed = self._unnoticed, False
        behind = isinstance(effect, fx.Accept) and self._sometimes(0.2)
        return fx.HeadAt(self._commit(), plan_behind=behind, met_others=met_others)

    def _has_own(self, run):
        return OWN in self.tips and takes_in_commits(run) and not checkout.awaiting_a_commit(run)

    def _to_join(self, run, effect):
        lands_early = run.to_do or checkout.awaiting_a_commit(run)
        for_a_request = run.by_request and effect.to_land and not lands_early
        is_due = {
            OWN: self._has_own(run),
            USERS: not for_a_request or (self.is_rewritten and not run.push),
            UPSTREAM: for_a_request and UPSTREAM in self.clashing,
        }
        branches = (OWN,) if effect.own_branch_only else is_due
        return [branch for branch in branches if branch in self.tips and is_due[branch]]

    def _merge(self, run, effect):
        self._unnoticed = False
        if effect.to_land and self.is_rewritten and run.landed and not run.land_asked:
            return fx.Refused("It would bring back what the user has dropped.")
        due, joined = self._to_join(run, effect), Joined()
        for branch in due:
            with_it = self._with(run, joined, branch)
            if branch not in self.clashing:
                joined = with_it
            elif effect.to_land:
                onto = self._commit()
                work = SavedWork(self._commit(), onto, "a ref", onto, ("a.py",))
                return fx.Conflicted(Conflict(run.head, self.tips[branch], branch, work, with_it))
        if joined == Joined():
            return fx.HeadAt(run.head)
        for branch in set(due) - self.clashing:
            self._take(branch)
        return fx.HeadAt(self._commit(), joined=joined)

    def _with(self, run, joined, branch):
        tip = self.tips[branch]
        if branch == OWN:
            return replace(joined, included=((tip, "Mine"),))
        if branch == UPSTREAM:
            return replace(joined, upstream=tip)
        unlanded = (task.commit for task in run.tasks.values() if task.commit and not task.landed)
        replayed = tuple((old, self._commit()) for old in unlanded if self.is_rewritten)
        return replace(joined, footing=tip, rewritten=replayed)

    def _resolve(self, conflict):
        joined = conflict.joined
        has = {joined.footing, joined.upstream, *dict(joined.included)}
        for branch in [branch for branch, tip in self.tips.items() if tip in has]:
            self._take(branch)

    def _take(self, branch):
        del self.tips[branch]
        self.clashing.discard(branch)
        self.is_rewritten &= branch != USERS
