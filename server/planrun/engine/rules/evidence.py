"""The evidence for an accepted task: the one value that views and commit trailers render."""

from dataclasses import dataclass, replace
from typing import Literal

from planrun.engine.messages.verdict import Caveat, Verdict
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import TaskSpec


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """Built from the journal by `evidence_of`, or from a commit by `repo.trailers`."""

    run: str
    spec: TaskSpec
    """The task as it stood when it was accepted."""
    commit: str
    """Empty if the task needed no commit, or has none yet."""
    at: float
    checks: tuple[str, ...]
    """The checks that passed."""
    caveats: tuple[Caveat, ...]
    approved_by: tuple[str, ...]
    account: tuple[str, ...]
    """What the agent said that it did, by paragraph. It proves nothing."""
    proof: tuple[str, ...] = ()
    """The tests or checks that failed before, and pass after."""
    examined: Literal["task", "group"] | None = None
    """What was examined for a proof. None if nothing was, as by an earlier release."""
    known_failures: tuple[str, ...] = ()
    done_by: str = ""
    """The person who did the work, in place of the task's agent or command."""
    landed_on: str | None = None
    """The branch that should hold the commit. None while only the run's own branch does."""
    from_trailers: bool = False

    @property
    def verified(self) -> bool:
        """Whether it is shown to be done, and not merely to have broken nothing."""
        return not self.caveats and (bool(self.proof) or self.ran_its_command)

    @property
    def ran_its_command(self) -> bool:
        return self.spec.kind == "shell" and not self.done_by

    @property
    def deferred(self) -> bool:
        """Whether the only caveat is that a later task of its group runs the plan's checks."""
        return [caveat.kind for caveat in self.caveats] == ["deferred"]

    @property
    def awaits_checks(self) -> bool:
        """Whether a caveat will end once the plan's checks pass on a later commit."""
        return any(caveat.awaits_checks for caveat in self.caveats)

    @property
    def plan_checks_passed(self) -> tuple[str, ...]:
        """The plan's checks, if all of them passed on this commit."""
        if self.awaits_checks or any(caveat.kind == "tolerated" for caveat in self.caveats):
            return ()
        # Older trailers lost or gained spaces within a command.
        own = {"".join(command.split()) for command in self.spec.checks}
        return tuple(command for command in self.checks if "".join(command.split()) not in own)

    def after_passing(self, later: "Evidence") -> "Evidence":
        """The evidence once the plan's checks have passed on the commit of a later task."""
        verdict = Verdict(checks=self.checks, caveats=self.caveats)
        verdict = verdict.after_passing(later.plan_checks_passed)
        passed = replace(self, checks=verdict.checks, caveats=verdict.caveats)
        in_doubt = any(caveat.kind == "changed-test" for caveat in later.caveats)
        if later.examined != "group" or in_doubt or not self.spec.belongs_to_a_group:
            return passed
        shared = tuple(each for each in later.proof if each not in later.spec.checks)
        return replace(passed, proof=self.proof or shared, examined="group")


def evidence_of(run: Run, task: TaskRun) -> Evidence | None:
    """None unless the run has accepted the task."""
    commit = task.landed_as or task.commit or ""
    return evidence_for(run, task, task.verdict, commit) if task.verdict else None


def evidence_for(run: Run, task: TaskRun, verdict: Verdict, commit: str = "") -> Evidence:
    """The evidence for a verdict that the task is about to get, or once had."""
    summary = task.report.summary if task.report else ""
    departures = (f"Departed from the plan: {text}" for text in task.deviations)
    return Evidence(
        run=run.origin.id,
        spec=task.spec,
        commit=commit,
        at=task.accepted_at or 0,
        checks=verdict.checks,
        caveats=verdict.caveats,
        approved_by=verdict.approved_by,
        account=tuple(filter(str.strip, (summary, *departures))),
        proof=verdict.proof,
        examined=verdict.examined,
        known_failures=verdict.known_failures,
        done_by=verdict.done_by,
        landed_on=run.origin.base_branch if task.landed else None,
    )
