"""Drives the pure engine as the controller does. `python -m tests.simulation.simulator FROM TO`."""

import random
import sys
from collections import Counter
from dataclasses import replace
from functools import lru_cache

from planrun.engine.commands import decide
from planrun.engine.commands.plan_edits import revise
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.values import Origin, Policy, Reviewer
from planrun.engine.outcomes.run import settle
from planrun.engine.scheduling import advance
from planrun.engine.state.apply import Change, apply, new_run
from planrun.plan.model import StatedCheck
from planrun.plan.parse import parse
from tests.simulation.auditor import Auditor
from tests.simulation.world import CHECK, SANDBOX, World, plan_text, random_tasks

FAULTY_STEPS = 60
CALM_STEPS = 400
ANSWERED = ("landed", "outside-effects", "sandbox")
read = lru_cache(parse)


class Simulation:
    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.world, self.auditor = World(rng, refuses=seed % 10 == 7), Auditor()
        goal = rng.random() < 0.15
        origin = Origin("run", "/", "/", "p.md", "main", "b", "host", "me", goal=goal)
        origin = replace(origin, in_place=goal or rng.random() < 0.1, red_at_start=goal)
        further = [Reviewer("second", fallbacks=1), Reviewer("optional", required=False)]
        policy = Policy(
            (CHECK,) if goal or rng.random() < 0.9 else None,
            proof=rng.choice(["report", "report", "required", "off"]),
            retries=1,
            auto_land=rng.random() < 0.8,
            has_developer=True,
            requires_sandbox=seed % 20 == 7,
            review_tasks=rng.random() < 0.2,
            stated_checks=(StatedCheck("test -s all", "the end"),) * (rng.random() < 0.2),
            parallel=rng.randint(1, 4),
            reviewers=(Reviewer(), *rng.sample(further, rng.randint(0, 2))),
        )
        self.tasks = {1: []} if goal else random_tasks(rng)
        if not goal and rng.random() < 0.15:
            origin = replace(origin, landed_before=(str(rng.choice(list(self.tasks))),))
        self.started = ev.RunStarted(origin, policy)
        self.run, self.now = new_run(self.started, 1), 1
        self.journal, self.inbox, self.delivered = [], [], []
        self._decide(revise, read(plan_text(self.tasks)), "Plan", True)
        self.inbox.append(rq.Continue(whole=True, interactive=self.rng.random() < 0.3))

    def play(self):
        for _ in range(FAULTY_STEPS):
            faults = [self._ask, self._crash, self._repeat_a_result, self._edit, self._wait]
            self.rng.choices([self._finish_an_effect, *faults], [60, 22, 4, 5, 4, 5])[0]()
            self._turn()
        self.world.faulty = False
        for _ in range(CALM_STEPS):
            if self.run.ended and not self.inbox:
                assert self.auditor.cancelled == (self.run.rest == "cancelled"), "a lost cancel"
                self.auditor.ended(self.run)
                return self.run.rest
            self._be_helpful()
            self._turn()
        raise AssertionError(f"it never ended: {self.run}")

    def features(self):
        """What this seed exercised, so that a test can tell when one is never reached."""
        rare = (
            ev.ReviewWaived,
            ev.ReviewerReplaced,
            ev.TestsHandedOver,
            ev.VerdictRevised,
            ev.FlakesSeen,
        )
        found = {event.type for event, _ in self.journal if isinstance(event, rare)}
        found |= self.auditor.exercised
        return found | {*["parallel"] * (self.auditor.widest > 1), *["goal"] * self.run.origin.goal}

    def _decide(self, decision, *arguments):
        change = Change(self.run, self.now)
        try:
            decision(change, *arguments)
        except rq.Refusal:
            assert not change.events, "a refusal changed the run"
            return False
        for event in change.events:
            self.auditor.saw(self.run, event)
            self.journal.append((event, self.now))
        return True

    def _turn(self):
        for request in [r for r in self.inbox if decide.can_hear(self.run, r)]:
            self.inbox.remove(request)
            if isinstance(request, rq.Amend) and not self.run.ended and not self.run.cancelled:
                self._decide(revise, read(plan_text(self.tasks)), "Plan", True)
            task = self.run.tasks.get(getattr(request, "task", None))
            is_asked = self.run.hold and any(q.id == SANDBOX for q in self.run.hold.questions)
            if self._decide(decide.decide, request, "user"):
                self.auditor.heard(request, task)
                if is_asked and self.auditor.mends_the_sandbox(self.run, request):
                    self.world.refuses = False
        self._decide(advance.advance)
        self.auditor.look(self.run)
        assert self.run.rest or self.run.effects or advance.next_wake(self.run), "stuck unannounced"

    def _finish_an_effect(self):
        effects = list(self.run.effects.items())
        for number, begun in self.rng.sample(effects, len(effects)):
            wish = advance.wish(self.run, number)
            if not (begun.suspended and wish == "halt"):
                outcome = self.world.outcome(self.run, begun.effect, wish)
                self.auditor.happened(self.run, begun.effect, outcome)
                self._decide(settle, number, outcome)
                self.delivered += [] if number in self.run.effects else [(number, outcome)]
                return

    def _repeat_a_result(self):
        if self.delivered:
            before = len(self.journal)
            self._decide(settle, *self.rng.choice(self.delivered))
            assert len(self.journal) == before, "a late result counted"

    def _ask(self):
        self.inbox.append(self.world.request(self.run))

    def _crash(self):
        """Whatever was decided but not journalled is gone, and the rest must add up the same."""
        before, self.run = self.run, new_run(self.started, 1)
        for event, at in self.journal:
            apply(self.run, event, at)
        assert self.run == before, "the journal does not give the run back"

    def _edit(self):
        lines = self.rng.choice(list(self.tasks.values()))
        if lines and lines[0].startswith("shell:") and self.rng.random() < 0.6:
            lines[0] = f"shell: `{self.world.commit()}`"
        elif not any(line.startswith(("confirm", "check")) for line in lines):
            lines.append(self.rng.choice(["confirm: yes", "check: `added`"]))
        if decide.can_revise(self.run):
            self._decide(revise, read(plan_text(self.tasks)), "Plan")

    def _wait(self):
        self.now += 60

    def _be_helpful(self):
        """No more faults, and a user who says yes to everything."""
        run = self.run
        self._wait()
        if run.rest is None:
            self._finish_an_effect()
        elif run.hold and any(q.kind in ANSWERED for q in run.hold.questions):
            self.inbox.append(self.world.answer())
        elif run.rest == "cancelling":
            self.inbox.append(rq.Cancel(force=True))
        else:
            gates = [rq.Approve(t.key, t.gate.subject) for t in run.tasks.values() if t.gate]
            edited = any(task.entry.proposed for task in run.tasks.values())
            self.inbox += [*[rq.Amend()] * edited, *gates, rq.LandRun(), rq.Continue()]


def simulate(seeds):
    endings = Counter()
    for seed in seeds:
        try:
            simulation = Simulation(seed)
            endings[simulation.play()] += 1
            endings.update(simulation.features())
        except Exception as error:
            error.add_note(f"with seed {seed}")
            raise
    return endings


if __name__ == "__main__":
    print(dict(simulate(range(int(sys.argv[1]), int(sys.argv[2])))))
