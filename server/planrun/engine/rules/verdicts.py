"""What the checks of a candidate amount to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from planrun.engine.messages.values import Candidate, CheckResult
from planrun.engine.messages.verdict import Caveat, Doubt, Verdict
from planrun.engine.rules import old_failures, proof, stated, test_names
from planrun.engine.run_kinds import kind_of
from planrun.engine.state import graph
from planrun.engine.state.run import Run, TaskRun


def plan_checks(run: Run, detected: Sequence[str]) -> tuple[str, ...]:
    """The run's checks and any newly detected. None is lost when a worker deletes its config."""
    found = detected if run.policy.checks is None else ()
    fresh = (command for command in found if command not in (*run.dropped, *run.left_out))
    return tuple(dict.fromkeys((*run.checks, *fresh)))


def own_checks(run: Run) -> list[str]:
    """The `check:` commands of all tasks."""
    return [command for task in run.tasks.values() for command in task.spec.explicit_checks]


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
        # One that this run will not do counts only while the checks are meant to be red.
        is_to_come = not other.settled and (run.wants(other) or bool(red_on_purpose(run)))
        if is_to_come or not other.spec.defer_checks:
            return is_to_come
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
        return result.status != "passed" and not stated.is_stated(task, result)
    if result.status != "failed" or task.spec.expect_fail or old_failures.is_known(run, result):
        return False
    return task.entry.mends == "checks" or not old_failures.is_old(run, result)


def verdict_for(run: Run, task: TaskRun, candidate: Candidate) -> Verdict:
    """The verdict on a candidate whose results have nothing that counts against it."""
    spec, report, results, found = task.spec, task.report, candidate.results, candidate.examination
    passed = dict.fromkeys(r.command for r in results if old_failures.passes(run, r))
    caveats = [*_about_the_checks(run, task, candidate), *(found.doubts if found else ())]
    if found and proof.is_lacking(run, task, candidate):
        caveats.append(Caveat.no_proof(found))
    findings = (*(report.findings if report else ()), *(task.review or ()))
    caveats += [Caveat("finding", str(finding)) for finding in findings if finding.blocks]
    why = "it changed during the task, but had uncommitted changes of yours, so no commit has it"
    caveats += (
        [Caveat("finding", f"{path}: {why}") for path in task.work.mixed] if task.work else []
    )

    reported = {number - 1 for number in report.steps_left} if report else set()
    listed = enumerate(() if spec.kind == "manual" else spec.steps)
    left = [
        index
        for index, step in listed
        if step.manual or (index in reported and not step.by_planrun)
    ]
    if left:
        texts = "; ".join(spec.steps[index].text for index in left)
        caveats.append(Caveat("steps-left", f"left open: {texts}"))
    if spec.steps and spec.steps[0].sums_up and any(not spec.steps[at].manual for at in left):
        # Its status would say that the task is done.
        left.append(0)
    known = (test for r in results if old_failures.is_known(run, r) for test in r.failures)
    return Verdict(
        steps=tuple(index for index in range(len(spec.steps)) if index not in left),
        checks=tuple(passed),
        caveats=tuple(caveats),
        approved_by=task.approved_by,
        proof=found.proof if found else (),
        examined=("group" if found.of_group else "task") if found and found.complete else None,
        known_failures=test_names.some_of(known),
        done_by=task.done_by,
    )


def _about_the_checks(run: Run, task: TaskRun, candidate: Candidate) -> Iterator[Caveat]:
    results, found = candidate.results, candidate.examination
    missed = stated.missed(task, results)
    since = task.work.base if task.work and run.in_checkout(task) else candidate.onto
    # What a fix leaves failing is found again at the finish, and shown on a task of the plan.
    if run.in_checkout(task) or not task.is_fix_task:
        yield from (stated.doubt_about(result, since, candidate.commit) for result in missed)
    else:
        yield from (Caveat("finding", f"`{each.command}` still does not pass") for each in missed)
    failed = [r for r in results if r.status == "failed" and not old_failures.is_known(run, r)]
    failed = [result for result in failed if result not in missed]
    is_due = any(command not in candidate.unaffected for command in run.checks)
    deferred = is_due and all(r.source != "plan" for r in results)
    if task.spec.expect_fail and (failed or deferred):
        yield Caveat("test-first", "test-first: the plan's checks do not pass yet")
    elif deferred:
        yield Caveat("deferred", "checks deferred")
    elif failed:
        names = test_names.listed(each for r in failed for each in r.failures or [r.command])
        yield Caveat("tolerated", f"still fails, as it did at the start: {names}")
    else:
        has_work = candidate.digest or (found and found.of_group)
        work = Doubt(found.since if found else since, candidate.commit) if has_work else None
        for caveat in what_went_unchecked(run, results, work, candidate.unaffected):
            if caveat.kind != "no-check":
                yield caveat
            elif kind_of(run).expects_a_check(task):
                yield replace(caveat, folders=candidate.projects)
    for names in (test_names.listed(result.flaky) for result in results if result.flaky):
        yield Caveat("flaky", f"flaky: {names} failed, and then passed on the same code")


def what_went_unchecked(
    run: Run, results: Sequence[CheckResult], work: Doubt | None, unaffected: Sequence[str] = ()
) -> Iterator[Caveat]:
    """Why these results say nothing of the `work`, which is None if nothing changed."""
    if all(result.status == "empty" or result.optional for result in results):
        has_none_left = run.dropped and all(result.optional for result in results)
        is_chosen = run.unchecked or run.policy.checks == () or has_none_left
        linters = [result.command for result in results if result.optional]
        text = "only linters ran" if linters else "no check ran"
        yield Caveat("no-check", text, None if is_chosen else work, (*linters, *unaffected))
    for result in results:
        if old_failures.is_known(run, result) and result.command in result.failures:
            why = "still fails, and names no test, so it may hide a new failure"
            yield Caveat("tolerated", f"`{result.command}` {why}", work)


def all_pass(run: Run, results: Sequence[CheckResult]) -> bool:
    ran = [r for r in results if r.source == "plan" and r.status != "empty"]
    has_tests = not all(result.optional for result in ran)
    return has_tests and all(old_failures.passes(run, result) for result in ran)


def describe_failure(result: CheckResult) -> str:
    what = "The lane's setup" if result.source == "setup" else "The check"
    how = "found no tests" if result.status == "empty" else "failed"
    return f"{what} `{result.command}` {how}. {result.cause}".rstrip()
