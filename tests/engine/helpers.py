"""Plays a run in the pure engine. Every effect succeeds unless a test says otherwise."""

from planrun.engine.commands.decide import decide
from planrun.engine.commands.plan_edits import revise
from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.values import (
    Candidate,
    CheckResult,
    Finding,
    Origin,
    Policy,
    Report,
    SavedWork,
)
from planrun.engine.outcomes.run import settle
from planrun.engine.rules.verdicts import defers_checks
from planrun.engine.scheduling.advance import advance
from planrun.engine.state.apply import Change, new_run
from planrun.plan.parse import parse
from tests.support.project import tasks

SHELL, AGENT = "shell: `make`", ""
IN_CHECKOUT = f"{SHELL}\nwhere: checkout"
PASSED, FAILED = CheckResult("test", "passed"), CheckResult("test", "failed")
MAJOR, MINOR = Finding("major", "Wrong"), Finding("minor", "Untidy")


class Play:
    """A started run. `bodies` are each task's attribute lines, and `policy` sets its policy."""

    def __init__(self, *bodies, text=None, origin=None, interactive=False, **policy):
        fixed = Origin("run", "/", "/", "PLAN.md", "main", "work", "host", "me", **(origin or {}))
        policy = Policy(**{"checks": ("test",), "has_developer": True, **policy})
        self.run = new_run(ev.RunStarted(fixed, policy), 0)
        self.change = Change(self.run, 0)
        plan = parse(text or tasks(*bodies))
        assert not plan.errors
        revise(self.change, plan, "Plan", adopt=True)
        self.ask(rq.Continue(whole=True, interactive=interactive)).end().end()

    def ask(self, request):
        decide(self.change, request, "me")
        advance(self.change)
        return self

    def edit(self, *bodies, adopt=True):
        revise(self.change, parse(tasks(*bodies)), "Plan", adopt)
        return self

    def end(self, outcome=None):
        """Ends the oldest effect."""
        effect_id, begun = next(iter(self.run.effects.items()))
        settle(self.change, effect_id, outcome or self._success(begun.effect, f"{effect_id:040}"))
        advance(self.change)
        return self

    def until(self, name=None):
        """Goes on until that effect is the oldest, or with no name until none is left."""
        for _ in range(100):
            if self.under_way[:1] == ([name] if name else []):
                return self
            assert self.under_way, f"no {name} among {self.begun}"
            self.end()
        raise AssertionError(f"it never rests: {self.begun}")

    def worked(self, report):
        return self.end(fx.Worked("ended", self._work(), report))

    def verified(self, *results, digest="diff", guarded=()):
        return self.end(fx.Verified(Candidate("c" * 40, self.run.head, digest, results, guarded)))

    def reviewed(self, *findings):
        return self.end(fx.Reviewed(Report(commit=self.run.head, findings=findings)))

    def approve(self, key="1"):
        return self.ask(rq.Approve(key, self.run.tasks[key].gate.subject))

    @property
    def task(self):
        return self.run.tasks["1"]

    @property
    def under_way(self):
        return [_name(begun.effect) for begun in self.run.effects.values()]

    @property
    def begun(self):
        """Every effect since the first checks."""
        return [_name(e.effect) for e in self.change.events if isinstance(e, ev.EffectBegun)][2:]

    def _work(self):
        return SavedWork("work", self.run.head, "ref", self.run.head)

    def _success(self, effect, commit):
        run = self.run
        passed = tuple(CheckResult(command, "passed") for command in run.checks)
        match effect:
            case fx.Prepare():
                return fx.Prepared(commit, commit)
            case fx.CheckHead():
                return fx.Checked(passed)
            case fx.Work():
                return fx.Worked("ended", self._work(), Report(says_done=True))
            case fx.Verify(key):
                results = () if defers_checks(run, run.tasks[key]) else passed
                return fx.Verified(Candidate(commit, run.head, "diff", results))
            case fx.Review():
                return fx.Reviewed(Report(commit=effect.commit))
            case fx.Land() | fx.Archive() | fx.HandOff():
                return fx.Landed()
        return fx.HeadAt(commit)


def _name(effect):
    return f"{effect.type} {fx.task_of(effect) or ''}".strip()


def steps(key):
    """The effects of a task that succeeds at once."""
    return [f"work {key}", f"verify {key}", f"accept {key}"]
