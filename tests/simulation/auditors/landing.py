"""What may be pushed, when the user's branch may move, and what their plan shows until then."""

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.rules.doubts import open_doubts
from planrun.engine.scheduling.conflicts import waiting_fix
from planrun.engine.scheduling.finish import is_complete, is_due
from planrun.engine.scheduling.reviews import owed
from planrun.engine.state.plan_marks import file_marks
from planrun.plan.edits.marks import Tick
from tests.simulation.auditors.base import Auditor


def is_for_the_checkout(run):
    """Whether a landing now is no finish, but what work in the user's checkout needs."""
    tasks = (t for t in run.tasks.values() if run.has_to_do(t) or (t.verdict and not t.landed))
    return run.origin.in_place or any(map(run.in_checkout, tasks))


def asks_to_land(run, request):
    """A Land that comes before the run is ready accepts no doubt."""
    is_ready = is_complete(run) or run.held_for_landing or waiting_fix(run)
    return isinstance(request, rq.LandRun) and is_ready and not run.unsent_comments


class LandingAuditor(Auditor):
    def __init__(self, branches):
        super().__init__()
        self._branches = branches
        self._chosen = False
        """Whether a Land chose pull requests."""
        self._asked = None
        """The request by which a person asked for a landing that has yet to come."""
        self._chat_steers = False
        self._pushed = set()
        self._conflict = None
        """The last one, until it is resolved or there is a reason to try the merge afresh."""
        self._accepted, self._landed = set(), set()

    def heard(self, before, request):
        match request:
            case rq.LandRun() if not before.is_landed:
                if asks_to_land(before, request):
                    self._asked, self._conflict = request, None
                elif before.by_request or not request.pull_request:
                    assert is_due(before), "a Land was taken with tasks still to do"
                    assert not (owed(before) or open_doubts(before)), "a Land came before a look"
                    self._asked = request
                    self.exercised.add("land during the checks")
                self._chosen |= request.pull_request
            case rq.Rollback() if before.is_landed:
                self._asked = request
            case rq.Continue() if not before.is_landed:
                self._chat_steers = request.from_chat and self._by_request(before)
            case rq.Say(from_chat=True):
                self._chat_steers = self._by_request(before)

    def happened(self, run, effect, outcome, counts):
        if isinstance(outcome, fx.Pushed | fx.MergedUpstream | fx.Landed):
            self._asked = None
        match outcome:
            case fx.Pushed():
                self.exercised.add("pushed again" if effect.commit in self._pushed else "pushed")
                self._pushed.add(effect.commit)
            case fx.Conflicted(conflict):
                self._conflict = conflict
            case fx.HeadAt(commit, joined=joined):
                if isinstance(effect, fx.Merge) or commit != run.head:
                    self._conflict = None
                self.exercised |= {"commit included"} if joined and joined.included else set()
                self.exercised |= {"replayed"} if joined and joined.rewritten else set()
                self.exercised |= {"met others"} if outcome.met_others else set()

    def saw(self, run, event):
        match event:
            case ev.EffectBegun(effect=fx.Land(by_pulling=True)):
                assert self._asked.pull, "it pulled unasked"
                self.exercised.add("pulled")
            case ev.EffectBegun(effect=fx.Land() | fx.Push() as effect):
                assert self._conflict is None, "it went past a conflict"
                is_push = isinstance(effect, fx.Push)
                self._check_push(run, effect.commit) if is_push else self._check_land(run)
            case ev.EffectBegun(effect=fx.Accept(key)) if self._conflict:
                assert run.tasks[key].entry.conflict == self._conflict, "it went past a conflict"
                self.exercised.add("conflict resolved")
            case ev.RequestMerged(commit):
                assert commit == self._branches.merged, "taken for merged"
                self.exercised.add("merged upstream")
            case ev.RunLanded(commit, landed_as):
                assert self._branches.arrived.get(commit) == (landed_as or commit), "not landed"
                self._landed = set(self._accepted)
                self.exercised |= {"squashed"} if landed_as else set()
            case ev.TaskAccepted(key):
                self._accepted.add(key)
            case ev.RolledBack(keys):
                self._accepted -= set(keys)
                self._landed -= set(keys)

    def look(self, run):
        if run.completed and self._chat_steers and not run.finished:
            self.exercised.add("push withheld")
        if (self._by_request(run) or not run.policy.live_ticks) and self._accepted - self._landed:
            unlanded = {run.tasks[key].spec.id for key in self._accepted - self._landed}
            assert not unlanded & self._ticked(run), "unlanded work is ticked"
            self.exercised.add("ticks held back")

    def ended(self, run):
        if not run.cancelled:
            assert run.head in self._branches.arrived, "it ended without landing"
            of_the_plan = {key for key in self._accepted if not run.tasks[key].is_fix_task}
            assert self._ticked(run) >= of_the_plan, "landed work is not ticked"

    def _ticked(self, run):
        return {mark.task.id for mark in file_marks(run).values() if isinstance(mark, Tick)}

    def _by_request(self, run):
        return (run.policy.by_request or self._chosen) and not run.origin.in_place

    def _check_push(self, run, commit):
        assert self._by_request(run), "pushed, though the user chose no pull request"
        assert self._asked or not self._chat_steers, "a chat agent brought a push about"
        assert self._asked or commit not in self._pushed, "pushed twice"
        assert not run.to_do, "pushed before the finish"
        self.exercised |= {"pull request chosen"} if self._chosen else set()

    def _check_land(self, run):
        """A task that the user has put in their checkout can only be done on their branch."""
        if self._by_request(run):
            assert is_for_the_checkout(run), "the user's branch moved in a run by pull request"
            assert not getattr(self._asked, "pull_request", False), "a push became a landing"
