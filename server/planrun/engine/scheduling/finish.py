"""The end of a run: review, final checks, landing. The first two cannot be skipped."""

from collections.abc import Sequence

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.messages.values import GOAL, CheckResult, Hold
from planrun.engine.rules.verdicts import all_pass, describe_failure, red_on_purpose
from planrun.engine.scheduling import fix_tasks, reviews
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run


def is_due(run: Run) -> bool:
    open_tasks = (task for task in reversed(run.tasks.values()) if not task.settled)
    return run.stage is Stage.WORK and not any(map(run.wants, open_tasks))


def completes_plan(run: Run) -> bool:
    return all(task.settled or task.spec.optional for task in run.tasks.values())


def is_over(run: Run) -> bool:
    """Whether the work is complete. It may still wait to land."""
    held = run.hold is not None and run.hold.kind != "landing"
    return (
        run.checked == run.head
        and is_due(run)
        and not (held or run.plan_error or run.checks_edited)
    )


def has_findings(run: Run) -> bool:
    return any(r.findings or r.waived for r in run.reviews.values()) or any(
        task.phase is Phase.SKIPPED
        or (task.left_to_a_person and task.phase is Phase.PENDING)
        or (task.verdict is not None and bool(task.verdict.caveats))
        for task in run.tasks.values()
        if run.wants(task) and not task.entry.mends
    )


def advance(change: Change, *, review: bool) -> None:
    run, writing = change.run, change.run.origin.writing
    if not _is_vetted(change, review=review):
        return
    if writing and run.landed != run.head:
        # It has no commit, so what became of the user's branch meanwhile is nothing to it.
        change.emit(ev.RunLanded(run.head))
    if run.landed != run.head:
        if run.policy.auto_land or run.land_asked or run.origin.in_place:
            change.begin(fx.Land(run.head))
    elif review and (run.policy.archive or run.wants_archive) and not run.archive_tried:
        change.begin(fx.Archive())
    elif writing and writing.then_run and run.written_plan and not run.hand_off_tried:
        change.begin(fx.HandOff())


def clear_the_way(change: Change) -> bool:
    """Finishes and lands the work so far, for a task that runs in the checkout."""
    run = change.run
    if fix_tasks.is_fixing(run):
        return False
    if run.landed is not None and not _has_unlanded_work(run):
        return True
    if _may_land_early(change):
        change.begin(fx.Land(run.head))
    return False


def may_land_with(change: Change) -> bool:
    """A task in the checkout lands at once, and with it all that was accepted while it waited."""
    run = change.run
    return not _has_unlanded_work(run) or (not fix_tasks.is_fixing(run) and _may_land_early(change))


def _has_unlanded_work(run: Run) -> bool:
    return any(task.verdict and not task.landed for task in run.tasks.values())


def _may_land_early(change: Change) -> bool:
    run = change.run
    if not _is_vetted(change, review=True):
        return False
    if run.policy.auto_land or run.land_asked or not _has_unlanded_work(run):
        return True
    reason = "The next task runs in your checkout, so the work so far must land first."
    change.emit(ev.RunHeld(Hold("landing", reason)))
    return False


def _is_vetted(change: Change, *, review: bool) -> bool:
    run = change.run
    if run.recorded_version != run.text_version:
        change.begin(fx.Record(run.text_version))
    elif review and reviews.owed(run):
        reviews.advance(change)
    elif run.checked != run.head and (is_due(run) or run.checked_for_now != run.head):
        change.begin(fx.CheckHead(run.head))
    else:
        return True
    return False


def on_checked(change: Change, commit: str, results: Sequence[CheckResult]) -> None:
    run = change.run
    failed = [result for result in results if result.status == "failed"]
    for_now = bool(failed) and not is_due(run)
    if failed and not _may_be_red(run, failed):
        detail = "\n\n".join(f"$ {result.command}\n{result.output}" for result in failed)
        fix_tasks.hand_on(change, "checks", f"At the finish: {describe_failure(failed[0])}", detail)
        return
    passed = tuple(result.command for result in results if result.status == "passed")
    change.emit(
        ev.ChecksPassed(commit, passed, final=True, all_passed=all_pass(results), for_now=for_now)
    )


def _may_be_red(run: Run, failed: Sequence[CheckResult]) -> bool:
    """A test-first task may land alone, and so may a goal's revert. A plan never finishes red."""
    if run.origin.goal and not run.wants(run.tasks[GOAL]):
        return True
    test_first = bool(red_on_purpose(run))
    if not is_due(run) and all(result.command in run.tolerated for result in failed):
        return True
    partial = not is_due(run) or not completes_plan(run)
    return test_first and partial and all(result.source == "plan" for result in failed)
