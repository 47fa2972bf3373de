"""What the checks of a candidate amount to."""

from collections.abc import Iterable, Iterator, Sequence

from planrun.engine.messages.values import Caveat, CheckResult, Verdict
from planrun.engine.run_kinds import kind_of
from planrun.engine.state import graph
from planrun.engine.state.run import Run, TaskRun


def plan_checks(run: Run, detected: Sequence[str]) -> tuple[str, ...]:
    """The run's checks and any newly detected. None is lost when a worker deletes its config."""
    found = detected if run.policy.checks is None else ()
    fresh = (command for command in found if command not in run.dropped)
    return tuple(dict.fromkeys((*run.checks, *fresh)))


def own_checks(run: Run) -> list[str]:
    """The `check:` commands of all tasks."""
    return [command for task in run.tasks.values() for command in task.spec.checks]


def defers_checks(run: Run, task: TaskRun) -> bool:
    """Whether the plan's checks are left for a later task.

    In a group, whichever task is accepted last runs them, as the others may be ticked or skipped.
    """
    spec = task.spec
    if (spec.expect_fail and spec.defer_checks) or kind_of(run).is_provisional(task):
        return True
    if not task.is_fix_task and _is_red_for_others(run, task):
        return True
    if task.is_fix_task or spec.kind == "manual" or spec.optional or spec.checkpoint:
        return False
    at, tasks = list(run.tasks).index(task.key), list(run.tasks.values())
    for other in _in_groups(reversed(tasks[:at])):
        if not other.spec.defer_checks:
            break
        if run.has_to_do(other):
            return True
    for other in _in_groups(tasks[at + 1 :] if spec.defer_checks else ()):
        if not other.settled or not other.spec.defer_checks:
            return not other.settled
    return False


def _is_red_for_others(run: Run, task: TaskRun) -> bool:
    """Another chain's test-first task is accepted, and the work that it waits for is not."""
    red = set(red_on_purpose(run))
    others = red and red - graph.with_dependencies(run, [task.key])
    waiting = (run.tasks[key] for key in (graph.with_dependants(run, others) if others else ()))
    return any(map(run.has_to_do, waiting))


def red_on_purpose(run: Run) -> list[str]:
    """The accepted test-first tasks after which the checks have yet to pass."""
    return [
        task.key
        for task in run.tasks.values()
        if task.verdict and task.verdict.caveats
        if any(caveat.kind == "test-first" for caveat in task.verdict.caveats)
    ]


def _in_groups(tasks: Iterable[TaskRun]) -> Iterator[TaskRun]:
    return (task for task in tasks if task.spec.kind != "manual" and not task.spec.optional)


def counts_against(run: Run, task: TaskRun, result: CheckResult) -> bool:
    """Whether this result keeps the task from being accepted."""
    if result.source != "plan":
        return result.status != "passed"
    excused = result.command in run.tolerated and task.entry.mends != "checks"
    return result.status == "failed" and not excused and not task.spec.expect_fail


def verdict_for(run: Run, task: TaskRun, results: Sequence[CheckResult]) -> Verdict:
    """The verdict on work whose results have nothing that counts against it."""
    spec, report = task.spec, task.report
    passed = tuple(dict.fromkeys(result.command for result in results if result.status == "passed"))
    failed = [result.command for result in results if result.status == "failed"]
    caveats: list[Caveat] = []
    deferred = bool(run.checks) and all(r.source != "plan" for r in results)
    if spec.expect_fail and (failed or deferred):
        caveats.append(Caveat("test-first", "test-first: the plan's checks do not pass yet"))
    elif deferred:
        caveats.append(Caveat("deferred", "checks deferred"))
    elif failed:
        text = f"still fails, as it did at the start: {', '.join(failed)}"
        caveats.append(Caveat("tolerated", text))
    elif not passed and kind_of(run).expects_a_check(task):
        caveats.append(Caveat("no-check", "no check ran"))
    findings = (*(report.findings if report else ()), *(task.review or ()))
    if task.tester_report:
        findings += tuple(f for f in task.tester_report.findings if not f.blocks)
    caveats += [Caveat("finding", str(finding)) for finding in findings]

    reported = {number - 1 for number in report.steps_left} if report else set()
    listed = enumerate(() if spec.kind == "manual" else spec.steps)
    left = [index for index, step in listed if step.manual or index in reported]
    if left:
        texts = "; ".join(spec.steps[index].text for index in left)
        caveats.append(Caveat("steps-left", f"left open: {texts}"))
    steps = tuple(index for index in range(len(spec.steps)) if index not in left)
    return Verdict(steps, passed, tuple(caveats), task.approved_by)


def all_pass(results: Sequence[CheckResult]) -> bool:
    statuses = {result.status for result in results if result.source == "plan"}
    return "passed" in statuses and "failed" not in statuses


def describe_failure(result: CheckResult) -> str:
    what = "The lane's setup" if result.source == "setup" else "The check"
    how = "found no tests" if result.status == "empty" else "failed"
    return f"{what} `{result.command}` {how}."
