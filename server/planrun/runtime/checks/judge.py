"""Runs a check until it is known whether it passes, fails, is flaky or has no tests."""

import re
from dataclasses import replace
from functools import partial
from typing import Literal

from planrun.config.detect.manifests import text_of
from planrun.config.projects.node.scripts import is_a_placeholder
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import CheckResult
from planrun.engine.rules import old_failures, test_names
from planrun.runners.probe import Orders
from planrun.runners.results import Results, file_of
from planrun.runtime.causes.find import cause_of
from planrun.runtime.checks import other_machines
from planrun.runtime.checks.one_run import CheckRun, run_once
from planrun.runtime.checks.records import Record, Records
from planrun.runtime.checks.side_by_side import again_alone_if_in_doubt
from planrun.runtime.sandbox import trouble
from planrun.runtime.workdirs.base import Workdir

Source = Literal["task", "plan"]
_LINTERS_LIMIT_S = 300
"""One that takes longer at the start would hold up every task, and is left out."""
_STATED_LIMIT_S = 900
"""A stated check may never end. A task's own `timeout:` comes before this."""
_LACKS_ITS_TOOL = re.compile(
    r"(?i:missing script)|No rule to make target|could not determine executable|not found in PATH"
    r"|ENOENT.*package\.json|Command \S+ not found|Failed to spawn|python[\d.]*: No module named"
    r"|TS505[78]|TS18003|could not find `Cargo.toml`|go.mod file not found|cannot find main module"
    r"|does not contain main module|no makefile found"
)


def run_stated_check(workdir: Workdir, command: str, commit: str) -> Record:
    """One from a plan's prose, which has a limit, and may not lead out of the repository."""
    ctx = workdir.ctx
    if why := other_machines.refusal(command, ctx.run.origin):
        result = CheckResult(command, "failed", "task", failures=(command,), cause=why)
        return Record(result, Results(), 0)
    has_own_limit = ctx.task is not None and ctx.task.spec.timeout_s is not None
    limit_s = None if has_own_limit else _STATED_LIMIT_S
    return run_check(workdir, command, commit, "task", limit_s=limit_s)


def run_check(
    workdir: Workdir,
    command: str,
    commit: str,
    source: Source,
    *,
    optional: bool = False,
    limit_s: float | None = None,
) -> Record:
    workdir.ctx.say(f"checking: {command}")
    is_tried = optional and workdir.ctx.run.stage is Stage.BASELINE
    check = _Check(workdir, command, commit, source, _LINTERS_LIMIT_S if is_tried else limit_s)
    record = check.with_cause(check.with_earlier_failure(check.run()))
    record = replace(record, result=replace(record.result, optional=optional))
    if record.result.status == "failed" and check.has_run:
        does_better = partial(check.does_better, record)
        record = replace(record, result=trouble.with_blame(workdir.ctx, record.result, does_better))
    check.records.keep(commit, record)
    return record


def record_of(command: str, source: Source, ran: CheckRun, excused: tuple[str, ...] = ()) -> Record:
    """What one run shows. Its exit code is the verdict, unless a failure was `excused`."""
    results, failed = ran.results, tuple(ran.results.that("failed"))
    if ran.ok and set(failed).isdisjoint(excused):
        is_empty = results.runners and not results.tests
        result = CheckResult(command, "passed", source)
        result = replace(result, status="empty", output=ran.output) if is_empty else result
        return Record(result, results, ran.seconds)
    # The runner would have exited 0 for those tests, so something else has failed.
    beside_excused = not ran.ok and results.obeys_orders and set(failed) <= set(excused)
    unfinished = ran.ended.reason != "exited" or ran.changed or results.cut_short
    failures = (*failed, command) if beside_excused or unfinished or not failed else failed
    result = CheckResult(command, "failed", source, ran.explanation, failures, cause=_refusal(ran))
    never_began = ran.ended.code in (126, 127) or bool(_LACKS_ITS_TOOL.search(ran.output))
    return Record(result, results, ran.seconds, lacked_its_tool=never_began and not results.tests)


def _refusal(ran: CheckRun) -> str:
    """Why it counts as failed, where that is planrun's own decision."""
    if ran.ended.reason == "not-started":
        return ran.output
    if ran.ended.ok and ran.changed:
        return (
            f"It exited 0, but changed {', '.join(ran.changed[:8])}, and planrun refuses a check "
            "that changes tracked files. Use a command that only checks, or commit what it writes."
        )
    return ""


class _Check:
    def __init__(
        self, workdir: Workdir, command: str, commit: str, source: Source, limit_s: float | None
    ) -> None:
        self._workdir, self._command, self._commit, self._source = workdir, command, commit, source
        self._run, self._task = workdir.ctx.run, workdir.ctx.task
        self._excused = old_failures.excused(self._run, command) if source == "plan" else ()
        self.records, self._limit_s = Records(workdir.ctx, command), limit_s
        self.has_run = False

    def run(self) -> Record:
        if is_a_placeholder(self._command, text_of(self._workdir.path / "package.json")):
            return Record(CheckResult(self._command, "empty", self._source), Results(), 0)
        attempt = partial(self._once, Orders(excused=self._excused))
        ctx, what = self._workdir.ctx, f"`{self._command}`"
        crowded, ran = again_alone_if_in_doubt(ctx, what, attempt, self._may_have_collided)
        first = self._record(ran)
        if crowded is not ran:
            first = replace(first, failed_in_company=self._record(crowded).result.failures)
        new = [each for each in first.result.failures if each not in self._excused]
        if not new:
            holds = first.result.status != "empty" and self._workdir.shows_only_the_commit
            return replace(first, settles_it=holds)
        is_meant_to = self._task and self._task.spec.expect_fail and self._source == "plan"
        if is_meant_to or ran.changed or ran.ended.reason != "exited":
            return first
        second = self._only_the_failed(first, new) or self._all_again(first, new)
        if second is not first:
            return second
        return self._plainly(ran) or self._with_hidden_failures(first)

    def _may_have_collided(self, ran: CheckRun) -> bool:
        """Whether it failed in anything but the tests that are known to fail."""
        failures = self._record(ran).result.failures
        return self._command in failures or not set(failures) <= set(self._excused)

    def with_earlier_failure(self, record: Record) -> Record:
        """An agent's retry that passes on the very code which failed has mended nothing."""
        is_retry = self._task and self._task.failures and self._task.spec.kind == "agent"
        earlier = self.records.at(self._commit) if is_retry else None
        # What it lacked then may have been supplied since.
        if earlier is None or earlier.result.cause or record.result.status != "passed":
            return record
        return _flaky(record, list(earlier.result.failures)) if earlier.result.failures else record

    def with_cause(self, record: Record) -> Record:
        result, workdir = record.result, self._workdir
        if result.status != "failed" or result.cause or old_failures.is_old(self._run, result):
            return record
        place = (workdir.ctx, workdir.path, workdir.environment())
        names_tests = self._command not in result.failures
        cause = cause_of(*place, self._command, result.output, names_tests=names_tests)
        return replace(record, result=replace(result, cause=cause))

    def does_better(self, failed: Record) -> bool:
        """Runs it once more. Says whether it passes now, or fails in fewer of the same tests."""
        again = self._record(self._once(Orders(excused=self._excused))).result
        return again.status == "passed" or set() < set(again.failures) < set(failed.result.failures)

    def _only_the_failed(self, first: Record, new: list[str]) -> Record | None:
        """Runs just those tests again. None if that cannot settle it."""
        if self._command in new or not first.results.obeys_orders:
            return None
        files = tuple(set(map(file_of, new)))
        ran = self._once(Orders(files, tuple(new), self._excused, may_be_empty=True))
        statuses = {test: ran.results.tests.get(test) for test in new}
        if "failed" in statuses.values():
            return first
        same_commands = ran.ok and ran.results.runners == first.results.runners
        all_passed = set(statuses.values()) == {"passed"}
        if not (same_commands and all_passed and self._is_checked_again(new)):
            return None
        tests = {**first.results.tests, **ran.results.tests}
        whole = ran._replace(results=replace(first.results, tests=tests), seconds=first.seconds)
        return _flaky(self._record(whole), new)

    def _is_checked_again(self, tests: list[str]) -> bool:
        """Whether a test that fails only beside others can be left for the final checks to find."""
        run, task = self._run, self._task
        is_first_time = set(test_names.some_of(tests)).isdisjoint(run.flaky)
        lands_later = task is not None and not run.in_checkout(task)
        return is_first_time and lands_later and self._source == "plan"

    def _all_again(self, first: Record, new: list[str]) -> Record:
        second = self._record(self._once(Orders(excused=self._excused, may_be_empty=True)))
        if second.result.status == "empty":
            return replace(second, result=replace(second.result, output=first.result.output))
        only_found_none = new == [self._command] and second.results.an_empty_session
        if only_found_none or not set(second.result.failures) <= set(self._excused):
            return first
        return _flaky(second, new)

    def _plainly(self, ran: CheckRun) -> Record | None:
        """A pass, if it was only the asking for results that broke the check."""
        # Past the start, a runner that exits 0 without its results is the work's doing.
        is_suspect = ran.ended.ok and self._run.stage is Stage.WORK
        may_be_the_hooks = ran.results.cut_short or not self.records.hooks_work
        if is_suspect or not ran.results.runners or not may_be_the_hooks:
            return None
        record = self._record(run_once(self._workdir, self._command, self._commit, None))
        if record.result.status != "passed":
            return None
        if (hooked := self._record(self._once(Orders()))).result.status == "passed":
            return _flaky(hooked, list(self._record(ran).result.failures))
        self.records.run_plainly()
        return record

    def _with_hidden_failures(self, record: Record) -> Record:
        """At a start that may be red, finds what the first failures kept from running."""
        run = self._run
        may_be_red = run.known_failures or run.allow_failing or self._command in run.tolerated
        while may_be_red and run.stage is Stage.BASELINE and record.results.obeys_orders:
            named = set(record.results.that("failed"))
            if named <= set(self._excused):
                break
            # A test that fails under a new name each time would never let this end.
            may_be_red = not set(self._excused) - named
            self._excused = tuple(named.union(self._excused))
            record = self._record(self._once(Orders(excused=self._excused)))
        return record

    def _once(self, orders: Orders) -> CheckRun:
        asked = None if self.records.runs_plainly else orders
        ran = run_once(self._workdir, self._command, self._commit, asked, limit_s=self._limit_s)
        self.has_run |= ran.ended.reason != "not-started"
        return ran

    def _record(self, ran: CheckRun) -> Record:
        return record_of(self._command, self._source, ran, self._excused)


def _flaky(record: Record, failed: list[str]) -> Record:
    result = replace(record.result, flaky=test_names.some_of(failed))
    return replace(record, result=result, settles_it=False)
