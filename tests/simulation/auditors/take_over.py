"""A task that a person has taken over is theirs, and what they submit is what is checked."""

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import SETTLED
from tests.simulation.auditors.base import Auditor
from tests.simulation.user import USER


class TakeOverAuditor(Auditor):
    def __init__(self):
        super().__init__()
        self._theirs = set()
        self._submitted = {}
        """By task: the person's work, until a worker begins on it."""
        self._handed_back = {}
        """By task: the person's work, which its next worker is to begin from."""
        self._checked = {}
        """By candidate: the work that it was made of."""

    def heard(self, before, request):
        match request:
            case rq.OpenTask(key):
                self._theirs.add(key)
            case rq.Submit(key, work):
                assert key in self._theirs, "submitted without being opened"
                self._submitted[key] = work
                self._handed_back.pop(key, None)
            case rq.HandBack(key, work):
                self._theirs.remove(key)
                self._handed_back |= {key: work} if work else {}
                self.exercised.add("handed back")
            case rq.Retry(key):
                self._theirs.discard(key)
            case rq.Approve(key) if key not in self._submitted:
                self._theirs.discard(key)

    def happened(self, run, effect, outcome, counts):
        if isinstance(outcome, fx.Verified):
            self._checked[outcome.candidate.commit] = run.tasks[effect.task].work

    def saw(self, run, event):
        match event:
            case ev.AttemptStarted(key):
                assert key not in self._theirs, "an attempt began on a task that a person has"
                self._submitted.pop(key, None)
                if work := self._handed_back.pop(key, None):
                    assert run.tasks[key].work == work, "what was handed back is lost"
            case ev.EffectBegun(effect=fx.Work(key) | fx.AskForReport(key)):
                assert key not in self._theirs, "a worker began on a task that a person has"
                assert key not in self._submitted, "submitted work went to an agent"
            case ev.EffectBegun(effect=fx.Accept(key) as effect):
                self._check_acceptance(run, key, effect)
            case ev.TaskMoved(key, to) if to in SETTLED:
                self._theirs.discard(key)
            case ev.TaskAccepted(key):
                self._theirs.discard(key)
            case ev.WorkSaved(key, None):
                self._handed_back.pop(key, None)
            case ev.RolledBack(keys):
                for key in keys:
                    self._submitted.pop(key, None)
                    self._handed_back.pop(key, None)
                    self._theirs.discard(key)

    def _check_acceptance(self, run, key, effect):
        work = self._submitted.get(key)
        assert effect.verdict.done_by == (USER if work else ""), "credited to the wrong hands"
        assert work or key not in self._theirs, "accepted while a person has it"
        if work:
            assert self._checked[effect.candidate] == work, "other work was checked in its place"
            self.exercised.add("submitted" if run.policy.has_developer else "no developer")
