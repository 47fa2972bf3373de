"""Runs one check on the commits that a candidate is compared with. That is always in a lane."""

from functools import cached_property, partial
from typing import Literal

from planrun.config.detect.check_commands import Reach, reach_of
from planrun.engine.rules import old_failures
from planrun.plan.verification.commands import use_of_command
from planrun.plan.verification.programs import Use
from planrun.repo import trees
from planrun.runners.probe import Orders
from planrun.runtime.checks.judge import Source, record_of
from planrun.runtime.checks.one_run import CheckRun, run_once
from planrun.runtime.checks.records import Record, Records
from planrun.runtime.checks.side_by_side import again_alone_if_in_doubt, in_a_turn, repeatable
from planrun.runtime.workdirs.base import Workdir
from planrun.runtime.workdirs.lane import LaneWorkdir

# A run on other code is stopped after these seconds, plus this many times the candidate's own.
SHORT_LIMIT = (10, 3)
"""For new tests on old code, which may well hang: that is what the work mended."""
LONG_LIMIT = (60, 10)
Company = Literal["never", "if it passes", "always"]
"""Whether a run counts though other checks ran beside it. A failure that is to be a proof or a
doubt has to happen alone."""


class TrialLane:
    """Takes a lane only when something has to run, since most work in the checkout needs none."""

    def __init__(self, checked_in: Workdir, commit: str) -> None:
        """`checked_in` is where the plan's checks ran on `commit`."""
        self.ctx, self.commit = checked_in.ctx, commit
        self.had_the_checks = isinstance(checked_in, LaneWorkdir)
        self._packages_of = commit if self.had_the_checks else None
        self._is_used = False

    @cached_property
    def workdir(self) -> LaneWorkdir:
        return LaneWorkdir(self.ctx)

    def show(self, commit: str, packages_of: str) -> bool:
        """False if those packages cannot be installed."""
        self._is_used = True
        if self._packages_of != packages_of:
            self._packages_of = None if self.workdir.prepare(packages_of) else packages_of
        self.workdir.files.show(commit)
        return self._packages_of is not None

    def put_back(self) -> None:
        """Leaves the candidate there, for a person who looks."""
        if self._is_used:
            self.workdir.files.show(self.commit)


class Trial:
    """`now` is the check's record on the candidate."""

    def __init__(self, lane: TrialLane, now: Record) -> None:
        self._lane, self.now, self.ctx = lane, now, lane.ctx
        self.source: Source = "task" if now.result.source == "task" else "plan"
        self.command, self._seconds = now.result.command, now.seconds
        self._records = Records(lane.ctx, self.command)

    @cached_property
    def is_possible(self) -> bool:
        """Whether a failure in the lane would be the code's doing, and not the lane's."""
        task = self.ctx.task
        in_checkout = self.source == "task" and task and self.ctx.run.in_checkout(task)
        if self._lane.had_the_checks and not in_checkout:
            return True
        ran = self._run(self._lane.commit, self._lane.commit, Orders(excuse_all=True), None)
        if ran is None:
            return False
        self._seconds = max(self._seconds, ran.seconds)
        same_tests = set(self.now.results.that("passed")) <= set(ran.results.that("passed"))
        return same_tests and ran.ok

    def record_at(self, commit: str) -> Record | None:
        """How the check goes on that commit, with its own packages. None if that is unknown."""
        if known := self._records.at(commit):
            return known
        excused = old_failures.excused(self.ctx.run, self.command)
        # A failure that names no test may be a proof by itself, so it must happen twice.
        for _ in range(2):
            ran = self.is_possible and self._run(
                commit, commit, Orders(excused=excused), LONG_LIMIT
            )
            if not ran:
                return None
            record = record_of(self.command, self.source, ran, excused)
            by_exit_code = self.command in record.result.failures and ran.ended.reason == "exited"
            if not by_exit_code or ran.results.an_empty_session:
                break
        self._records.keep(commit, record)
        return record

    @property
    def only_lints(self) -> bool:
        """A linter that dislikes the old tests beside the new code says nothing of either."""
        is_probe = self.is_stated and use_of_command(self.command) is Use.PROBES
        return not self.now.results.runners and (is_probe or self.reach.only_lints)

    @property
    def is_stated(self) -> bool:
        task = self.ctx.task
        return self.source == "task" and not (task and self.command in task.spec.explicit_checks)

    @cached_property
    def reach(self) -> Reach:
        read = partial(trees.text_at, self.ctx.git, self._lane.commit)
        return reach_of([self.command], read, self.ctx.run.origin.checkout)

    def orders_for(self, files: tuple[str, ...] | None) -> Orders:
        """To learn how the tests of these files do, or with None all that the check runs."""
        is_last_runner = files is not None and len(self.now.results.runners) == 1
        return Orders(files, excuse_all=True, then_fail=is_last_runner, may_be_empty=True)

    def run(
        self, commit: str, orders: Orders, limit: tuple[int, int], company: Company = "if it passes"
    ) -> CheckRun | None:
        """With the candidate's packages. None if the check cannot be tried in a lane."""
        if not self.is_possible:
            return None
        return self._run(commit, self._lane.commit, orders, limit, company)

    def _run(
        self,
        commit: str,
        packages_of: str,
        orders: Orders,
        limit: tuple[int, int] | None,
        company: Company = "if it passes",
    ) -> CheckRun | None:
        ctx = self.ctx
        ctx.say(f"looking for a proof: {self.command}")
        if not self._lane.show(commit, packages_of):
            return None
        limit_s = limit and limit[0] + limit[1] * self._seconds
        asked = None if self._records.runs_plainly else orders
        once = partial(run_once, self._lane.workdir, self.command, commit, asked, "proof", limit_s)
        attempt = repeatable(once, partial(self._lane.show, commit, packages_of))
        if company == "never":
            ctx.turns.go_alone(ctx.effect_id, ctx.stop_if_unwanted)
        if company == "always":
            ran, _ = in_a_turn(ctx, attempt)
        else:
            has_failed = partial(self._fails_anew, orders)
            _, ran = again_alone_if_in_doubt(ctx, f"`{self.command}`", attempt, has_failed)
        # A check that was refused has shown nothing of the code.
        return None if ran.ended.reason == "not-started" else ran

    def _fails_anew(self, orders: Orders, ran: CheckRun) -> bool:
        """Whether anything failed that does not fail on the candidate."""
        results = ran.results
        was_told_to = orders.then_fail and results.obeys_orders and ran.ended.reason == "exited"
        is_new = not set(results.that("failed")) <= set(self.now.results.that("failed"))
        return is_new or results.cut_short or not (ran.ended.ok or (was_told_to and results.tests))
