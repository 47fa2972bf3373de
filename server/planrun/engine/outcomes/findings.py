"""Gives a developer the problems found by a task that judges other tasks' work."""

from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import CheckResult, blocking
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import fix_tasks, reviews
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun


def send_back(change: Change, task: TaskRun, failed: list[CheckResult]) -> bool:
    """True if that settles the attempt. `failed` are the results that count against it."""
    run = change.run
    if task.spec.kind != "agent" or any(result.source == "setup" for result in failed):
        return False
    found = blocking(task.report.findings if task.report else ())
    if kind_of(run).only_checks(task):
        return _from_checks(change, task, failed)
    if task.role == "tester" and (failed or found):
        return _from_tester(change, task, failed, found)
    if task.role == "reviewer" and found and _follows_changes(run, task):
        if fix_tasks.can_fix(run):
            change.emit(ev.WorkSaved(task.key, None), ev.TaskMoved(task.key, Phase.PENDING))
            fix_tasks.add(change, "review", reviews.FOUND_PROBLEMS, found)
        else:
            change.emit(ev.AttemptFailed(task.key, reviews.FOUND_PROBLEMS, found, final=True))
        return True
    return False


def _from_checks(change: Change, task: TaskRun, failed: list[CheckResult]) -> bool:
    assert task.candidate is not None
    results = task.candidate.results
    # Elsewhere "no tests yet" is no failure. Here it would leave only the worker's word.
    if not failed and any(result.status == "passed" for result in results):
        return False
    if not (against := failed or results):
        return False
    change.emit(ev.TaskMoved(task.key, Phase.PENDING))
    reason = f"You said that it was done. {describe_failure(against[0])}"
    fix_tasks.add(change, "checks", reason, against[0].output)
    return True


def _from_tester(change: Change, task: TaskRun, failed: list[CheckResult], found: str) -> bool:
    """Its tests and the developer's fix are accepted together, so the run's head is never red."""
    if task.spec.expect_fail or not change.run.policy.has_developer:
        return False
    checks = [f"{describe_failure(result)}\n{result.output}" for result in failed]
    detail = "\n\n".join(filter(None, (found, *checks)))
    reason = "The tester found failures, which go to a developer."
    change.emit(ev.TestsHandedOver(task.key))
    change.emit(ev.AttemptFailed(task.key, reason, detail, final=False, spends_a_retry=False))
    return True


def _follows_changes(run: Run, task: TaskRun) -> bool:
    """A review of code that the run did not write is an answer, not an order to change it."""
    earlier = (run.tasks[key] for key in graph.with_dependencies(run, task.entry.needs))
    return any(other.verdict and other.candidate and other.candidate.digest for other in earlier)
