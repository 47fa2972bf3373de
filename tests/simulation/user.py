"""A stand-in for the user and their chat agent: fickle at first, and helpful in the end."""

from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import SavedWork
from planrun.engine.rules import doubts, questions
from planrun.engine.scheduling import conflicts
from planrun.runtime.run_branch import takes_in_commits
from tests.simulation.branches import OWN, UPSTREAM, USERS
from tests.simulation.plans import SANDBOX

USER = "user"
_ANSWERED = ("landed", "outside-effects", "sandbox")


class User:
    def __init__(self, chance, world, branches):
        self._rng, self._sometimes, self._commit = chance.rng, chance.sometimes, chance.commit
        self._world, self._branches = world, branches

    def request(self, run):
        if run.hold and run.hold.questions and self._rng.random() < 0.5:
            return self._answer()
        if self._sometimes(0.012):
            return rq.Cancel(force=self._sometimes(0.3))
        if self._rng.random() < 0.4 and (likely := self._likely(run)):
            return self._rng.choice(likely)
        task = self._rng.choice(list(run.tasks.values()))
        subject = task.gate.subject if task.gate and self._rng.random() < 0.8 else "stale"
        shown = self._rng.choice([None, doubts.subject(run), "stale"])
        return self._rng.choice(
            [
                *[rq.Approve(task.key, subject)] * 2,
                rq.Reject(task.key),
                rq.SkipTask(task.key, "why"),
                rq.Retry(task.key),
                rq.Rollback(task.key),
                rq.Continue(picks=(task.key,)),
                rq.Continue(whole=True, allow_failing=self._sometimes(0.3)),
                rq.Continue(whole=True, known_failures=self._sometimes(0.3)),
                rq.Continue(again=self._sometimes(0.2)),
                rq.Continue(from_chat=True),
                rq.Pause(),
                rq.LandRun(shown, pull_request=self._sometimes(0.4)),
                rq.LandRun(pull=True),
                rq.Amend(),
                rq.Say("word", from_chat=self._sometimes(0.5)),
                rq.Waive(self._rng.choice(["review", "second", "optional"]), "why"),
                self._reply(task),
                *[rq.OpenTask(task.key)] * 2,
                self._rng.choice(self._giving_back(run, task)),
                rq.AddComment(self._commit(), task=task.key),
                rq.AddComment(self._commit()),
                rq.WithdrawComment(self._rng.randint(1, 2)),
                rq.Arrived("stale", "stale"),
            ]
        )

    def use_git(self, run):
        """Gives what a front end then tells the run."""
        branches, choice = self._branches, self._rng.random()
        if run.stage is not Stage.WORK or run.ended:
            return []
        if run.completed and choice < 0.5:
            return self._merge(run)
        if branches.clashing and choice < 0.2:
            branches.clashing.clear()
        else:
            places = [USERS, *[OWN] * takes_in_commits(run), *[UPSTREAM] * run.by_request]
            branches.commit_on(self._rng.choice(places))
        return []

    def helpful(self, run):
        if run.hold and any(q.kind in _ANSWERED for q in run.hold.questions):
            return [self._answer()]
        if run.rest == "cancelling":
            return [rq.Cancel(force=True)]
        if run.finished and not run.ended:
            if run.merged_upstream == run.head and self._rng.random() < 0.5:
                return [rq.LandRun(pull=True)]
            return self._merge(run) or [rq.LandRun()]
        tasks = list(run.tasks.values())
        asked = [rq.Amend()] * any(task.entry.proposed for task in tasks)
        for task in tasks:
            if task.gate:
                asked.append(rq.Approve(task.key, task.gate.subject))
            elif task.is_with_a_person:
                can_hand_back = run.policy.has_developer or task.spec.kind != "agent"
                asked.append(self._rng.choice(self._giving_back(run, task)[: 1 + can_hand_back]))
            elif task.question:
                asked.append(self._reply(task))
            elif task.spec.kind == "agent" and not (task.settled or run.policy.has_developer):
                asked.append(rq.OpenTask(task.key))
        return [*asked, *[rq.LandRun()] * (not conflicts.open_fix(run)), rq.Continue()]

    def _likely(self, run):
        """What the run's own prompts offer, which chance alone would seldom hit."""
        found = [rq.Continue()] * bool(run.unsent_comments or run.paused)
        if run.completed or doubts.open_doubts(run) or run.held_for_landing:
            found += [rq.LandRun(pull_request=self._sometimes(0.5)), rq.AddComment(self._commit())]
        for task in run.to_do:
            found += [self._reply(task)] * 2 if task.question else []
            found += self._giving_back(run, task) if task.opened_by else []
            found += [rq.Approve(task.key, task.gate.subject)] * 2 if task.gate else []
            if task.gate or task.block or task.failure:
                found += [rq.OpenTask(task.key), rq.AddComment(self._commit(), task=task.key)]
        return found

    def _answer(self):
        choices = {"landed": ["tick", "rerun"], "outside-effects": ["gate", "gate", "ungated"]}
        if self._world.refuses:
            choices[SANDBOX] = ["grant", "unconfine", "retry", "known"]
        return rq.Answer({name: rq.Reply(self._rng.choice(each)) for name, each in choices.items()})

    def _reply(self, task):
        """Its text says which question it is meant for."""
        asked = task.question.reason if task.question else "Nothing?"
        return rq.ReplyToWorker(task.key, f"{asked} Yes.", questions.subject(task))

    def _giving_back(self, run, task):
        onto = run.onto(task)
        work = SavedWork(self._commit(), onto, "their ref", onto)
        return [rq.Submit(task.key, work), rq.HandBack(task.key, self._rng.choice([work, None]))]

    def _merge(self, run):
        """A request is merged first, and pulled later. A front end may notice either, or not."""
        branches, is_noticed = self._branches, self._rng.random() < 0.6
        if branches.pushed == run.head != branches.merged:
            branches.merged = run.head
            return [rq.Arrived(run.head, self._commit(), only_upstream=True)] * is_noticed
        branches.arrive(run.head, squashed=self._rng.random() < 0.5)
        return [rq.Arrived(run.head, branches.arrived[run.head])] * is_noticed
