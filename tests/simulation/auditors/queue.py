"""Holds the queue to its promises: what is accepted was itself checked, and fails by itself."""

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.rules.verdicts import defers_checks
from tests.simulation.auditors.base import Auditor


class QueueAuditor(Auditor):
    def __init__(self, world):
        super().__init__()
        self._world = world
        self._head = None
        self._code = {}
        """By commit: another that has the same code, the plan aside."""
        self._checked = {}
        """By commit: the candidate, as its checks left it."""
        self._last = {}
        """By task: what its last Verify ran on, and what came of it."""
        self._take_turns = False

    def _is_on_the_head(self, run, key, onto):
        conflict = run.tasks[key].entry.conflict
        if conflict:
            return conflict.head == self._head and onto == conflict.work.parent
        return self._code.get(onto, onto) == self._code.get(self._head, self._head)

    def happened(self, run, effect, outcome, counts):
        match effect, outcome:
            case fx.Verify(key, onto), fx.Verified() | fx.Refused() if counts:
                self._last[key] = (onto, outcome)
                if isinstance(outcome, fx.Verified):
                    self._checked[outcome.candidate.commit] = outcome.candidate
            case fx.Work(key), _:
                self._last.pop(key, None)
            case _, fx.Prepared(head=commit) | fx.HeadAt(commit):
                self._head = commit
                if isinstance(effect, fx.Accept):
                    self._code[commit] = effect.candidate

    def saw(self, run, event):
        match event:
            case ev.EffectBegun(effect=fx.Accept(key, commit, onto)):
                candidate = self._checked[commit]
                assert self._is_on_the_head(run, key, candidate.onto), "checked on other code"
                assert not self._world.faults[commit], "bad work was accepted"
                self.exercised |= {"accepted from behind"} if candidate.onto != onto else set()
            case ev.EffectBegun(effect=fx.Verify(key, onto)):
                others = (begun.effect for begun in run.effects.values())
                verifying = sum(isinstance(each, fx.Verify) for each in others)
                assert verifying == 1 or not self._take_turns, "checks that collide ran together"
                before, outcome = self._last.get(key, (onto, None))
                if self._world.faults.get(before) and outcome:
                    self.exercised.add("rebuilt without a bad one")
            case ev.CandidateChecked(key, candidate):
                assert self._is_on_the_head(run, key, candidate.onto), "judged on other code"
                assert self._world.faults[candidate.commit] <= {key}, "blamed for another's fault"
                task = run.tasks[key]
                if candidate.assumed and run.checks and not defers_checks(run, task):
                    assert len(candidate.results) >= len(run.checks), "its checks were left out"
            case ev.AttemptFailed(key, "conflict"):
                assert self._is_on_the_head(run, key, self._last[key][0]), "refused on other code"
            case ev.ResultHeld(candidate=candidate):
                self.exercised.add("result held" if candidate else "refusal held")
            case ev.ChecksCollided():
                self._take_turns = True
                self.exercised.add("checks take turns")
            case ev.EffectBegun(effect=fx.PrepareLane()):
                self.exercised.add("lane prepared")

    def look(self, run):
        effects = [begun.effect for begun in run.effects.values()]
        movers = [each for each in effects if isinstance(each, fx.MOVES_A_BRANCH)]
        verifying = [each for each in effects if isinstance(each, fx.Verify)]
        assert len(movers) <= 1, "two effects move the head"
        assert not verifying or all(isinstance(each, fx.Accept) for each in movers), "a head moves"
        in_lanes = [e for e in effects if isinstance(e, fx.PrepareLane | fx.Work | fx.Verify)]
        assert len(in_lanes) <= run.policy.parallel, "too many lanes at once"
        self.exercised |= {"checks at once"} if len(verifying) > 1 else set()
