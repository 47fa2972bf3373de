"""The first question: did something that failed before pass after?"""

from dataclasses import replace

from planrun.runners.probe import Orders
from planrun.runners.results import Results, file_of
from planrun.runtime.checks.records import Record
from planrun.runtime.proof import compare
from planrun.runtime.proof.overlays import Overlays
from planrun.runtime.proof.trial_lane import LONG_LIMIT, SHORT_LIMIT, Company, Trial


def proof_by(trial: Trial, work: Overlays, before: Record) -> list[str]:
    now, command = trial.now, trial.command
    went_green = now.result.status == "passed" and before.result.status != "passed"
    # Nobody chose a stated check as a proof, and setting up its tool shows nothing of the work.
    was_not_set_up = trial.is_stated and before.lacked_its_tool
    if trial.only_lints:
        return [command] if went_green and not was_not_set_up else []
    is_new = was_not_set_up or (trial.source == "plan" and command not in trial.ctx.run.checks)
    # A check that only lacked its tests is judged by those tests, or a stub would do.
    had_none = bool(now.results.tests) and (
        before.results.an_empty_session or not before.results.ran
    )
    new_files = {change.path for change in work.tests if not change.before}
    lacked_its_tests = went_green and (is_new or had_none or bool(new_files & trial.reach.scripts))
    tests = _tests_that_show_it(trial, work, before, lacked_its_tests=lacked_its_tests)
    by_itself = command in before.result.failures and not lacked_its_tests
    if went_green and (by_itself or (tests and trial.source == "task")):
        tests.append(command)
    return tests


def _tests_that_show_it(
    trial: Trial, work: Overlays, before: Record, *, lacked_its_tests: bool
) -> list[str]:
    now = trial.now.results
    was_failing = [
        test for test in before.results.that("failed") if now.tests.get(test) != "failed"
    ]
    if not (work.tests or was_failing) or not (now.tests or trial.now.result.status == "passed"):
        return []
    overlay = work.new_tests_on_old_code(with_new_settings=lacked_its_tests)
    if overlay == work.commit:
        return []
    with_tests = set(map(file_of, (*now.tests, *before.results.tests)))
    files = work.files_to_run(with_tests, now)
    new = tuple(test for test in now.tests if test not in before.results.tests)
    only = (*new, *was_failing) if files is not None and work.only_adds_tests else None
    files = None if files is None else (*files, *map(file_of, was_failing))
    orders = replace(trial.orders_for(files), tests=only, quiet=True)
    if files is not None and not _passes_without_the_rest(trial, work, orders):
        orders = replace(trial.orders_for(None), quiet=True)
    # With no new test it has to fail twice, so the first try can use a lane while others do.
    company: Company = "never" if new else "always"
    tests, hung = _failing_on(trial, overlay, before, orders, company)
    # Unless a new test shows it, an old one may merely be flaky.
    if tests and (company == "always" or (not hung and set(tests).isdisjoint(new))):
        again, _ = _failing_on(trial, overlay, before, orders, "never")
        tests = [test for test in tests if test in again]
    return tests if tests and _old_code_runs(trial, work, before) else []


def _failing_on(
    trial: Trial, overlay: str, before: Record, orders: Orders, company: Company
) -> tuple[list[str], bool]:
    """What passes now and does not pass there, and whether the check hung there."""
    if (then := trial.run(overlay, orders, SHORT_LIMIT, company)) is None:
        return [], False
    now, files = trial.now.results.tests, orders.files
    asked = Results({test: now[test] for test in now if files is None or file_of(test) in files})
    tests = compare.mended(before.results, then.results, asked, then_ok=then.ended.ok)
    names_no_test = not tests and not then.ended.ok and not (now and then.results.tests)
    return [trial.command] if names_no_test else tests, then.ended.reason == "timeout"


def _passes_without_the_rest(trial: Trial, work: Overlays, orders: Orders) -> bool:
    """A test that needs others to run first fails without them on any code."""
    now = trial.now.results
    if now.isolates_files and orders.tests is None:
        return True
    ran = trial.run(work.commit, orders, SHORT_LIMIT)
    if ran is None or ran.results.cut_short:
        return False
    return bool(ran.results.tests) and not compare.broken(ran.results.tests, now.tests)


def _old_code_runs(trial: Trial, work: Overlays, before: Record) -> bool:
    """False if the work took away a package that it needs, which would fail any test at all."""
    if not work.changes_packages or before.result.status == "empty":
        return True
    ran = trial.run(work.since, Orders(excuse_all=True), LONG_LIMIT)
    if ran is None or (before.result.status == "passed" and not ran.ended.ok):
        return False
    return not compare.broken(ran.results.tests, before.results.tests)
