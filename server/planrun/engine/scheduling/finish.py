"""The review and the final checks, which come before any landing and cannot be skipped."""

from collections.abc import Sequence

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.messages.values import CheckResult
from planrun.engine.rules import old_failures, stated
from planrun.engine.rules.verdicts import all_pass, describe_failure, red_on_purpose
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import fix_tasks, groups, reviews, stated_checks
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run


def is_due(run: Run) -> bool:
    """Whether every task that the run wants is settled."""
    return run.stage is Stage.WORK and not any(map(run.has_to_do, reversed(run.tasks.values())))


def completes_plan(run: Run) -> bool:
    """Whether every required task is settled, even those that this run does not want."""
    return all(task.settled or task.spec.optional for task in run.tasks.values())


def stated_checks_due(run: Run) -> tuple[str, ...]:
    """The plan's stated checks describe its finished work, so they wait until there is that."""
    has_work = any(task.verdict for task in run.tasks.values())
    return stated.of_plan(run) if has_work and is_due(run) and completes_plan(run) else ()


def is_complete(run: Run) -> bool:
    """Whether the head has got through the final checks. It may still wait to land."""
    held = run.hold is not None and not run.held_for_landing
    in_doubt = held or run.plan_error or run.checks_edited
    return run.checked == run.head and is_due(run) and not in_doubt


def leaves_tasks_undone(run: Run) -> bool:
    """Whether it wanted a task that was skipped, or that is left to a person."""
    return any(
        task.phase is Phase.SKIPPED or (task.left_to_a_person and task.phase is Phase.PENDING)
        for task in run.tasks.values()
        if run.wants(task) and not task.is_fix_task
    )


def has_findings(run: Run) -> bool:
    reviewed = any(r.findings or r.minor_findings or r.waived for r in run.reviews.values())
    return (reviewed or bool(run.flaky)) or any(
        task.minor_findings
        or task.passed_over
        or (task.verdict is not None and bool(task.verdict.caveats))
        for task in run.tasks.values()
        if run.wants(task) and not task.is_fix_task
    )


def vet(change: Change, *, review: bool) -> bool:
    """Begins the next thing that the head needs before it may land. True if there is none."""
    run = change.run
    if run.recorded_version != run.text_version:
        change.begin(fx.Record(run.text_version))
    elif review and reviews.owed(run):
        reviews.advance(change)
    elif run.checked != run.head and (is_due(run) or run.checked_for_now != run.head):
        change.begin(fx.CheckHead(run.head))
    elif _owes_verdicts(run):
        change.begin(fx.Record(run.text_version, run.revisions))
    else:
        return True
    return False


def _owes_verdicts(run: Run) -> bool:
    """Whether the commits may tell a clone of verdicts that have changed since."""
    is_recorded = run.revisions_recorded == (run.revisions, run.head)
    return bool(run.revisions) and not is_recorded and kind_of(run).commits


def note_flakes(change: Change, results: Sequence[CheckResult]) -> None:
    if flaky := tuple(each for result in results for each in result.flaky):
        change.emit(ev.FlakesSeen(flaky))


def on_checked(change: Change, commit: str, checked: fx.Checked) -> None:
    run, results = change.run, checked.results
    note_flakes(change, results)
    failed = [r for r in results if r.status == "failed" and not old_failures.is_known(run, r)]
    for_now = bool(failed) and not is_due(run)
    if failed and not _may_be_red(run, failed):
        detail = "\n\n".join(f"$ {result.command}\n{result.output}" for result in failed)
        fix_tasks.add(change, "checks", f"At the finish: {describe_failure(failed[0])}", detail)
        return
    note_flakes(change, checked.stated)
    is_finished = bool(stated_checks_due(run))
    if is_finished and stated_checks.send_back(change, checked.stated):
        return
    passed = tuple(result.command for result in results if old_failures.passes(run, result))
    groups.before_landing(change, commit, checked)
    groups.across_tasks(change, checked.doubts)
    groups.lift(change, checked.lifted)
    change.emit(ev.ChecksPassed(commit, passed, True, all_pass(run, results), for_now))
    if is_finished:
        stated_checks.record(change, commit, checked)


def _may_be_red(run: Run, failed: Sequence[CheckResult]) -> bool:
    """A test-first task may land alone with failing checks. A whole plan never may."""
    if kind_of(run).excuses_failing_checks():
        return True
    test_first = bool(red_on_purpose(run))
    if not is_due(run) and all(old_failures.is_old(run, result) for result in failed):
        return True
    partial = not is_due(run) or not completes_plan(run)
    return test_first and partial and all(result.source == "plan" for result in failed)
