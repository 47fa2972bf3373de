"""Drives the pure engine as the controller does. `python -m tests.simulation.simulator FROM TO`."""

import sys
from collections import Counter
from functools import lru_cache

from planrun.engine.commands import decide
from planrun.engine.commands.plan_edits import revise
from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.effects import task_of
from planrun.engine.outcomes.run import settle
from planrun.engine.scheduling import advance, queue, spare_lanes
from planrun.engine.state.apply import Change, apply, new_run
from planrun.plan.parse import parse
from tests.simulation.auditors.comments import CommentAuditor
from tests.simulation.auditors.landing import LandingAuditor
from tests.simulation.auditors.questions import QuestionAuditor
from tests.simulation.auditors.queue import QueueAuditor
from tests.simulation.auditors.take_over import TakeOverAuditor
from tests.simulation.auditors.work import WorkAuditor
from tests.simulation.branches import Branches
from tests.simulation.chance import Chance
from tests.simulation.plans import SANDBOX, plan_text, random_run
from tests.simulation.user import USER, User
from tests.simulation.world import World

FAULTY_STEPS = 68
CALM_STEPS = 400
RARE = (ev.ReviewWaived, ev.ReviewerReplaced, ev.TestsHandedOver, ev.VerdictRevised, ev.FlakesSeen)
read = lru_cache(parse)


class Simulation:
    def __init__(self, seed):
        self.chance = Chance(seed)
        self.rng, self.branches = self.chance.rng, Branches(self.chance)
        self.world = World(self.chance, self.branches, refuses=seed % 10 == 7)
        self.user = User(self.chance, self.world, self.branches)
        self.work = WorkAuditor()
        self.auditors = (
            self.work,
            QueueAuditor(self.world),
            QuestionAuditor(),
            TakeOverAuditor(),
            CommentAuditor(),
            LandingAuditor(self.branches),
        )
        origin, policy, self.tasks = random_run(self.rng, requires_sandbox=seed % 20 == 7)
        self.started = ev.RunStarted(origin, policy)
        self.run, self.now = new_run(self.started, 1), 1
        self.journal, self.inbox, self.delivered = [], [], []
        self._began_with = {}
        """By Verify effect: the run as it was given to it."""
        self._decide(revise, read(plan_text(self.tasks)), "Plan", True)
        interactive, from_chat = self.rng.random() < 0.3, self.rng.random() < 0.15
        self.inbox.append(rq.Continue(whole=True, interactive=interactive, from_chat=from_chat))

    def play(self):
        steps = {
            self._finish_an_effect: 60,
            self._hear_from_an_effect: 15,
            self._ask: 26,
            self._use_git: 6,
            self._crash: 3,
            self._repeat_a_result: 4,
            self._edit: 4,
            self._wait: 5,
        }
        for step in self.rng.choices(list(steps), list(steps.values()), k=FAULTY_STEPS):
            # A run at rest would waste most of its steps.
            is_idle = step == self._finish_an_effect and self.run.rest and self.rng.random() < 0.4
            self._ask() if is_idle else step()
            self._turn()
        self.chance.faulty = False
        for _ in range(CALM_STEPS):
            if self.run.ended and not self.inbox:
                for auditor in self.auditors:
                    auditor.ended(self.run)
                return self.run.rest
            self._be_helpful()
            self._turn()
        raise AssertionError(f"it never ended: {self.run}")

    def features(self):
        """What this seed exercised, so that a test can tell when one is never reached."""
        found = {event.type for event, _ in self.journal if isinstance(event, RARE)}
        found |= {"goal"} if self.run.origin.goal else set()
        return found.union(*(auditor.exercised for auditor in self.auditors))

    def _decide(self, decision, *arguments):
        change = Change(self.run, self.now)
        try:
            decision(change, *arguments)
        except rq.Refusal:
            assert not change.events, "a refusal changed the run"
            return False
        for event in change.events:
            for auditor in self.auditors:
                auditor.saw(self.run, event)
            self.journal.append((event, self.now))
        return True

    def _turn(self):
        for request in list(self.inbox):
            if decide.can_hear(self.run, request):
                self.inbox.remove(request)
                self._hear(request)
        self._decide(advance.advance)
        if self.run.rest:
            advance.advance(again := Change(self.run.frozen(), self.now))
            assert not again.events, "it came to rest with work that could begin"
        for number, begun in self.run.effects.items():
            if isinstance(begun.effect, fx.Verify) and number not in self._began_with:
                self._began_with[number] = self.run.frozen()
                if self.rng.random() < 0.7:
                    self._announce(number)
                    self._turn()
                    return
        for auditor in self.auditors:
            auditor.look(self.run)
        assert self.run.rest or self.run.effects or advance.next_wake(self.run), "stuck unannounced"

    def _hear(self, request):
        if isinstance(request, rq.Amend) and not self.run.ended and not self.run.cancelled:
            self._decide(revise, read(plan_text(self.tasks)), "Plan", True)
        before = self.run.frozen()
        is_asked = before.hold and any(q.id == SANDBOX for q in before.hold.questions)
        if self._decide(decide.decide, request, USER):
            for auditor in self.auditors:
                auditor.heard(before, request)
            if is_asked and self.work.mends_the_sandbox(self.run, request):
                self.world.refuses = False

    def _finish_an_effect(self):
        effects = list(self.run.effects.items())
        for number, begun in self.rng.sample(effects, len(effects)):
            wish = advance.wish(self.run, number)
            if not (begun.suspended and wish == "halt"):
                outcome = self.world.outcome(self._began_with.get(number, self.run), number, wish)
                key = task_of(begun.effect)
                is_current = key is None or self.run.tasks[key].effect_id == number
                counts = is_current and not self.run.cancelled
                for auditor in self.auditors:
                    auditor.happened(self.run, begun.effect, outcome, counts)
                self._decide(settle, number, outcome)
                self.delivered += [] if number in self.run.effects else [(number, outcome)]
                return

    def _hear_from_an_effect(self):
        """What an effect says while it is under way. After a crash it says so again."""
        if not self.run.effects:
            return
        number, begun = self.rng.choice(list(self.run.effects.items()))
        if isinstance(begun.effect, fx.CheckHead):
            self._decide(spare_lanes.begin)
        elif isinstance(begun.effect, fx.Verify) and self.rng.random() < 0.1:
            self._decide(Change.emit, ev.ChecksCollided("a check"))
        elif isinstance(begun.effect, fx.Verify):
            self._announce(number)

    def _announce(self, number):
        commit = self.world.make_candidate(self._began_with[number], number)
        self._decide(queue.note_candidate, number, commit)

    def _repeat_a_result(self):
        if self.delivered:
            before = len(self.journal)
            self._decide(settle, *self.rng.choice(self.delivered))
            assert len(self.journal) == before, "a late result counted"

    def _ask(self):
        self.inbox.append(self.user.request(self.run))

    def _use_git(self):
        self.inbox += self.user.use_git(self.run)

    def _crash(self):
        """Whatever was decided but not journalled is gone, and the rest must add up the same."""
        before, self.run = self.run, new_run(self.started, 1)
        for event, at in self.journal:
            apply(self.run, event, at)
        assert self.run == before, "the journal does not give the run back"
        self._began_with.clear()

    def _edit(self):
        lines = self.rng.choice(list(self.tasks.values()))
        if lines and lines[0].startswith("shell:") and self.rng.random() < 0.6:
            lines[0] = f"shell: `{self.chance.commit()}`"
        elif not any(line.startswith(("confirm", "check")) for line in lines):
            lines.append(self.rng.choice(["confirm: yes", "check: `added`"]))
        if decide.can_revise(self.run):
            self._decide(revise, read(plan_text(self.tasks)), "Plan")

    def _wait(self):
        self.now += 60

    def _be_helpful(self):
        """No more faults, and a user who says yes to everything."""
        self._wait()
        if self.run.rest is None:
            self._finish_an_effect()
        else:
            self.inbox += self.user.helpful(self.run)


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
