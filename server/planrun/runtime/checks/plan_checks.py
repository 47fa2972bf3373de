"""Which of the plan's checks are to run on a commit, and how much each of them counts."""

from collections.abc import Iterable
from dataclasses import replace

from planrun.config.projects.model import Detected
from planrun.engine.messages.check_folders import folder_of
from planrun.engine.rules import old_failures
from planrun.engine.rules.verdicts import plan_checks
from planrun.runtime.checks.affected import unaffected
from planrun.runtime.checks.judge import run_check
from planrun.runtime.checks.records import Record, Records
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.base import Workdir


class PlanChecks:
    """`workdir` is prepared, and shows the commit."""

    def __init__(self, workdir: Workdir) -> None:
        self._workdir, self._ctx, self._run = workdir, workdir.ctx, workdir.ctx.run
        self._found = workdir.detect() if self._run.policy.checks is None else Detected()
        self._given = {*(self._run.policy.checks or ()), *self._run.policy.extra_checks}
        self._given.update(self._run.added)
        self.detected = self._found.commands
        self.commands = plan_checks(self._run, self.detected)

    def is_optional(self, command: str) -> bool:
        return command in self.detected and command not in (*self._found.tests, *self._given)

    def is_on_trial(self, command: str) -> bool:
        """Whether it is new to the run, and is taken on only once it has passed."""
        run, folder = self._run, folder_of(command)
        # It may run the very tests that were red at the start, or that an earlier release missed.
        was_red = folder in map(folder_of, (*run.dropped, *run.failed_at_start))
        may_be_old = was_red or (not run.surveyed and (run.detected or folder))
        return command not in run.checks and bool(self.is_optional(command) or may_be_old)

    def unaffected(self, since: str, commit: str) -> list[str]:
        """What the user asked for always runs, and so does a check that has yet to pass."""
        run = self._run
        known = (c for c in run.checks if c not in self._given and c not in run.tolerated)
        candidates = () if run.origin.red_at_start else known
        return unaffected(self._ctx, self._found, candidates, since, commit)

    def carry_over(self, skipped: Iterable[str], since: str, commit: str) -> None:
        """The next task that does affect one of these is compared with its record."""
        for records in (Records(self._ctx, command) for command in skipped):
            if not records.at(commit) and (earlier := records.at(since)):
                records.keep(commit, replace(earlier, settles_it=False))

    def inner_projects_of(self, paths: Iterable[str]) -> tuple[str, ...]:
        owners = self._found.owners_of(paths)
        return () if "" in owners else tuple(sorted(owners))

    def run(self, command: str, commit: str) -> Record:
        return run_check(self._workdir, command, commit, "plan", optional=self.is_optional(command))


def settled(ctx: EffectContext, command: str, commit: str) -> Record | None:
    """The record of a pass on the same code in this run."""
    record = Records(ctx, command).at(commit)
    if record is None or not record.settles_it or record.result.source != "plan":
        return None
    return record if old_failures.passes(ctx.run, record.result) else None
