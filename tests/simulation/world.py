"""A stand-in for git, processes and people, which misbehaves as a seed tells it to."""

from itertools import count

from planrun.engine.messages import effects as fx
from planrun.engine.messages import requests as rq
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
from planrun.engine.scheduling.finish import stated_checks_due

CHECK, STATED = "the-check", "test -s made"
SANDBOX = f"sandbox:{CHECK}"
"""The id of the question about it."""
_ROLES = ["role: human", "role: tester", "role: reviewer"]
_EXTRAS = (
    "confirm: yes",
    "confirm: after",
    "risk: high",
    "check: `own`",
    "retries: 1",
    "where: checkout",
    "expect: fail",
    "Deploy to staging.",
    f"Run: `{STATED}`",
)


def random_tasks(rng):
    """The attribute lines of each task, by its number."""
    tasks = {}
    for number in range(1, rng.randint(1, 5) + 1):
        lines = [rng.choice([f"shell: `step-{number}`"] * 3 + [""] * 3 + _ROLES)]
        lines += rng.sample(_EXTRAS, rng.randint(0, 1)) if "human" not in lines[0] else []
        if rng.random() < 0.3:
            lines.append(f"files: {rng.choice(['a.py', 'b.py'])}")
        if rng.random() < 0.7:
            lines.append(f"dependsOn: {rng.sample(range(1, number), rng.randint(0, number - 1))}")
        tasks[number] = [line for line in lines if line]
    return tasks


def plan_text(tasks):
    return "# Plan\n" + "".join(
        f"\n### Task {number}: Part {'abcde'[number - 1] * 8}\n"
        + "\n".join(lines)
        + "\n\n- [ ] Do\n"
        for number, lines in tasks.items()
    )


def is_goal(run, task):
    return run.origin.goal and task.key == "1"


def is_turn(run, task):
    return run.origin.goal and task.key != "1"


class World:
    def __init__(self, rng, *, refuses):
        self.rng = rng
        self.refuses = refuses
        """Whether the sandbox stops the first check, until a person has mended that."""
        self.faulty = True
        self._serial = count(1)

    def sometimes(self, share):
        return self.faulty and self.rng.random() < share

    def commit(self):
        return f"{next(self._serial):040x}"

    def outcome(self, run, effect, wish):
        if wish != "go" and self.rng.random() < 0.7:
            return self._interrupted(run, effect, wish)
        if self.sometimes(0.05):
            kind = self.rng.choice(["trouble", "transient", "rate-limit"])
            return fx.Blocked(
                Block("trouble" if isinstance(effect, fx.MOVES_A_BRANCH) else kind, "no")
            )
        if not isinstance(effect, fx.MOVES_A_BRANCH) and self.sometimes(0.05):
            return fx.Lost("lost", "a lane", proven_gone=self.rng.random() < 0.5)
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
                return fx.Checked(results, found, stated=stated)
            case fx.Work():
                status = "failed" if self.sometimes(0.2) else "ended"
                return fx.Worked(status, self._work(effect), self._report(run, effect))
            case fx.Verify():
                return self._verify(run, effect)
            case fx.Review():
                return self._review(effect.commit)
            case fx.Merge() if self.sometimes(0.2):
                return fx.Refused("conflict")
            case fx.Land() if self.sometimes(0.2):
                return fx.BaseMoved()
            case fx.Land() | fx.Archive():
                return fx.Landed()
            case fx.Accept():
                return fx.HeadAt(self.commit(), plan_behind=self.sometimes(0.2))
        return fx.HeadAt(self.commit())

    def answer(self):
        choices = {"landed": ["tick", "rerun"], "outside-effects": ["gate", "gate", "ungated"]}
        choices |= {SANDBOX: ["grant", "unconfine", "retry", "known"]} if self.refuses else {}
        return rq.Answer({name: rq.Reply(self.rng.choice(each)) for name, each in choices.items()})

    def request(self, run):
        if run.hold and run.hold.questions and self.rng.random() < 0.5:
            return self.answer()
        task = self.rng.choice(list(run.tasks.values()))
        subject = task.gate.subject if task.gate and self.rng.random() < 0.8 else "stale"
        steering = [rq.Approve(task.key, subject)] * 4 + [
            rq.Reject(task.key),
            rq.SkipTask(task.key, "why"),
            rq.Retry(task.key),
            rq.Rollback(task.key),
            rq.Continue(picks=(task.key,)),
            rq.Continue(whole=True, allow_failing=self.sometimes(0.3)),
            rq.Continue(whole=True, known_failures=self.sometimes(0.3)),
            rq.Continue(again=self.sometimes(0.2)),
            rq.Pause(),
            rq.LandRun(self.rng.choice([None, doubts.subject(run), "stale"])),
            rq.Amend(),
            rq.Say("word"),
            rq.Waive(self.rng.choice(["review", "second", "optional"]), "why"),
        ]
        return (
            rq.Cancel(force=self.sometimes(0.3))
            if self.sometimes(0.02)
            else self.rng.choice(steering)
        )

    def _interrupted(self, run, effect, wish):
        if not isinstance(effect, fx.Work):
            return fx.Stopped()
        frozen = wish == "halt" and run.tasks[effect.task].spec.kind == "shell"
        return fx.Suspended() if frozen else fx.Worked("stopped", self._work(effect))

    def _report(self, run, effect):
        task = run.tasks[effect.task]
        if task.spec.kind != "agent":
            return None
        if task.role == "reviewer":
            return self._review(effect.onto).report or Report()
        findings = (
            (Finding("major", "fails"),) if task.role == "tester" and self.sometimes(0.3) else ()
        )
        if self.sometimes(0.1):
            return Report("blocked")
        return Report(findings=findings, says_done=not self.sometimes(0.6))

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
        doubt = Caveat("changed-test", f"changes what {commit} expects", Doubt(since, commit))
        found = (doubt,) if self.rng.random() < 0.15 else ()
        return Examination(
            since, commit, shown, found, complete, complete and bool(proof.group(run))
        )

    def _verify(self, run, effect):
        if self.sometimes(0.05):
            return fx.Refused("conflict")
        task = run.tasks[effect.task]
        results = [self._check(command, "task") for command in task.spec.explicit_checks]
        results += [self._stated(check.command) for check in task.spec.stated_checks]
        results += [self._check(command, "plan") for command in run.checks]
        deferred = defers_checks(run, task)
        results = [result for result in results if not (deferred and result.source == "plan")]
        is_red = task.spec.expect_fail and any(result.failures for result in results)
        found = self._examine(run, task, results, complete=not (deferred or is_red))
        same_diff = task.work.commit if task.work else ""
        digest = "" if self.sometimes(0.1) else self.commit() if self.sometimes(0.2) else same_diff
        digest = "" if task.role == "reviewer" or is_goal(run, task) else digest
        guarded = ("deletes a test",) if digest and self.sometimes(0.1) else ()
        made = Candidate(
            self.commit(), effect.onto, digest, tuple(results), guarded, examination=found
        )
        return fx.Verified(made)

    def _review(self, commit):
        if self.sometimes(0.15):
            return fx.Reviewed(self.rng.choice([None, Report(commit=self.commit())]))
        findings = (Finding("major", "wrong"),) if self.sometimes(0.3) else ()
        return fx.Reviewed(Report(commit=commit, findings=findings))
