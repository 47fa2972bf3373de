"""A stand-in for workers, checks and reviewers, which misbehave as a seed tells them to."""

from dataclasses import replace

from planrun.engine.messages import effects as fx
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import (
    Block,
    Candidate,
    CheckResult,
    Finding,
    Grant,
    Report,
    SavedWork,
)
from planrun.engine.messages.verdict import Caveat, Doubt, Examination
from planrun.engine.rules import doubts, proof
from planrun.engine.rules.verdicts import defers_checks
from planrun.engine.scheduling import queue
from planrun.engine.scheduling.finish import stated_checks_due
from tests.simulation.plans import CHECK, is_goal


class World:
    def __init__(self, chance, branches, *, refuses):
        self.rng, self.sometimes, self.commit = chance.rng, chance.sometimes, chance.commit
        self._branches = branches
        self._made = {}
        """By Verify effect: the candidate that it has announced."""
        self.faults = {}
        """By candidate: the tasks whose bad work it holds, its own or that of one ahead of it."""
        self.refuses = refuses
        """Whether the sandbox stops the first check, until a person has mended that."""

    def make_candidate(self, run, number):
        """A Verify that is performed again after a crash makes another."""
        effect = run.effects[number].effect
        task = run.tasks[effect.task]
        commit = self._made[number] = self.commit()
        is_checked = run.checks and not (task.spec.expect_fail or defers_checks(run, task))
        own = {effect.task} if is_checked and self.sometimes(0.2) else set()
        self.faults[commit] = own | self.faults.get(effect.onto, set())
        return commit

    def outcome(self, run, number, wish):
        """`run` is as it stood when the effect began, if that is a Verify."""
        effect = run.effects[number].effect
        if wish != "go" and self.rng.random() < 0.7:
            return self._interrupted(run, effect, wish)
        if self.sometimes(0.05):
            kind = self.rng.choice(["trouble", "transient", "rate-limit"])
            return fx.Blocked(
                Block("trouble" if isinstance(effect, fx.MOVES_A_BRANCH) else kind, "no")
            )
        if not isinstance(effect, fx.MOVES_A_BRANCH) and self.sometimes(0.05):
            return fx.Lost("lost", "a lane", proven_gone=self.rng.random() < 0.5)
        has_agents = run.policy.has_developer
        match effect:
            case fx.Prepare():
                return fx.Prepared(self.commit(), self.commit())
            case fx.CheckHead() if self.refuses and run.checks and run.stage is Stage.BASELINE:
                refused = CheckResult(
                    CHECK, "failed", "plan", failures=("old",), refused=Grant(("a",))
                )
                return fx.Checked((refused,))
            case fx.CheckHead():
                results = tuple(self._check(command, "plan") for command in run.checks)
                found = self._examine(run, None, results, complete=True)
                stated = tuple(self._stated(command) for command in stated_checks_due(run))
                lifted = tuple(c for c, _ in doubts.sent_back(run) if self.rng.random() < 0.6)
                return fx.Checked(results, found, stated=stated, lifted=lifted)
            case fx.Work(key) if run.tasks[key].spec.kind == "agent" and not has_agents:
                return fx.Blocked(Block("trouble", "no agent"))
            case fx.Work():
                status = "failed" if self.sometimes(0.2) else "ended"
                return fx.Worked(status, self._work(effect), self._report(run, effect))
            case fx.Verify():
                commit = self._made.get(number) or self.make_candidate(run, number)
                return self._verify(run, effect, commit)
            case fx.PrepareLane():
                return fx.Checked((CheckResult("setup", "failed", "setup"),) * self.sometimes(0.2))
            case fx.Review():
                return self._review(effect.commit)
            case fx.AskForReport():
                said = [None, Report(), Report("failed"), self._question()]
                return fx.Reviewed(self.rng.choice(said) if self.sometimes(0.7) else Report())
        return self._branches.outcome(run, effect)

    def _interrupted(self, run, effect, wish):
        if not isinstance(effect, fx.Work):
            return fx.Stopped()
        frozen = wish == "halt" and run.tasks[effect.task].spec.kind == "shell"
        return fx.Suspended() if frozen else fx.Worked("stopped", self._work(effect))

    def _report(self, run, effect):
        task = run.tasks[effect.task]
        if task.spec.kind != "agent":
            return None
        if self.sometimes(0.12):
            return self._question()
        if self.sometimes(0.15):
            return Report(summary="I will now", missing=True)
        if task.role == "reviewer":
            return self._review(effect.onto).report or Report()
        findings = (
            (Finding("major", "fails"),) if task.role == "tester" and self.sometimes(0.3) else ()
        )
        if self.sometimes(0.1):
            return Report("blocked")
        return Report(findings=findings, says_done=not self.sometimes(0.6))

    def _question(self):
        status = self.rng.choice(["question", "question", "blocked"])
        return Report(status, question=f"Is it {self.commit()}?")

    def _work(self, effect):
        return SavedWork(self.commit(), effect.onto, "a ref", effect.onto)

    def _check(self, command, source):
        if self.sometimes(0.15):
            failures = self.rng.choice([("old",), ("old",), ("old", "new"), (command,)])
            return CheckResult(command, "failed", source, failures=failures)
        return CheckResult(command, "passed", source, flaky=("moody",) * self.sometimes(0.05))

    def _stated(self, command):
        """One that is wrong fails even when all else goes well."""
        return CheckResult(command, self.rng.choice(["passed", "failed", "failed"]), "task")

    def _examine(self, run, task, results, *, complete):
        if not proof.is_sought(run, task, with_group=complete):
            return None
        since, commit = self.commit(), self.commit()
        shown = (f"test-{commit}",) if results and self.rng.random() < 0.5 else ()
        shows = Doubt(since, commit, tests=(commit,))
        doubt = Caveat("changed-test", f"changes what {commit} expects", shows)
        found = (doubt,) if self.rng.random() < 0.15 else ()
        return Examination(
            since, commit, shown, found, complete, complete and bool(proof.group(run))
        )

    def _verify(self, run, effect, commit):
        if self.sometimes(0.05):
            return fx.Refused("conflict", overtaken=self.sometimes(0.5))
        task = run.tasks[effect.task]
        results = [self._check(command, "task") for command in task.spec.explicit_checks]
        results += [self._stated(check.command) for check in task.spec.stated_checks]
        results += [self._check(command, "plan") for command in run.checks]
        if run.checks and (blamed := self.faults[commit]):
            results[-1] = CheckResult(CHECK, "failed", failures=tuple(f"by {k}" for k in blamed))
        deferred = defers_checks(run, task)
        results = [result for result in results if not (deferred and result.source == "plan")]
        is_red = task.spec.expect_fail and any(result.failures for result in results)
        found = self._examine(run, task, results, complete=not (deferred or is_red))
        same_diff = task.work.commit if task.work else ""
        digest = "" if self.sometimes(0.1) else self.commit() if self.sometimes(0.2) else same_diff
        digest = "" if task.role == "reviewer" or is_goal(run, task) else digest
        guarded = ("deletes a test",) if digest and self.sometimes(0.1) else ()
        assumed = "" if queue.is_the_head(run, task, effect.onto) else queue.assumptions(run, task)
        made = Candidate(commit, effect.onto, digest, tuple(results), guarded, examination=found)
        return fx.Verified(replace(made, assumed=assumed))

    def _review(self, commit):
        if self.sometimes(0.15):
            return fx.Reviewed(self.rng.choice([None, Report(commit=self.commit())]))
        findings = (Finding("major", "wrong"),) if self.sometimes(0.3) else ()
        return fx.Reviewed(Report(commit=commit, findings=findings))
