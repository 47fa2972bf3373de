"""The rules for stated checks, which come from a plan's prose and so may be wrong.

One that does not pass sends the work back once, and is then a doubt. It never fails a task.
"""

from collections.abc import Iterable

from planrun.engine.messages.values import CheckResult
from planrun.engine.messages.verdict import Caveat, Doubt
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import Run, TaskRun

_OUTPUT_LENGTH = 4000


def of_plan(run: Run) -> tuple[str, ...]:
    """Those for the finished work, less any that the run has as a check in full."""
    if run.policy.checks == () or not kind_of(run).uses_stated_checks:
        return ()
    commands = (check.command for check in run.policy.stated_checks)
    return tuple(each for each in commands if each not in (*run.dropped, *run.checks))


def with_those_of(run: Run, task: TaskRun) -> tuple[str, ...]:
    """A task's own checks. A stated one that was red at the start is left to the plan's rules."""
    explicit, red = task.spec.explicit_checks, (*run.failed_at_start, *run.tolerated)
    return tuple(c for c in task.spec.checks if c in explicit or c not in (*run.dropped, *red))


def will_be_checked(run: Run, task: TaskRun) -> bool:
    """Whether a check of its own, or one that the plan states, runs before its work lands."""
    if with_those_of(run, task):
        return True
    tasks = run.tasks.values()
    does_it_all = run.whole or all(run.wants(t) or t.settled or t.spec.optional for t in tasks)
    return bool(of_plan(run)) and does_it_all and not run.in_checkout(task)


def is_stated(task: TaskRun, result: CheckResult) -> bool:
    commands = (check.command for check in task.spec.stated_checks)
    return result.source == "task" and result.command in commands


def missed(task: TaskRun, results: Iterable[CheckResult]) -> list[CheckResult]:
    return [each for each in results if is_stated(task, each) and each.status != "passed"]


def had_its_second_go(task: TaskRun) -> bool:
    """Whether its worker has been told that a stated check does not pass."""
    return task.sent_back_for_stated or (task.is_fix_task and bool(task.spec.stated_checks))


def doubt_about(result: CheckResult, since: str, commit: str) -> Caveat:
    how = "finds no tests" if result.status == "empty" else "fails"
    output = "\n".join(filter(None, (result.output, result.cause)))[-_OUTPUT_LENGTH:]
    doubt = Doubt(since, commit, output=output)
    text = f"`{result.command}`, which the plan states, {how}"
    return Caveat("stated-check", text, doubt, (result.command,))


def told_to_worker(results: Iterable[CheckResult]) -> tuple[str, str]:
    """The reason and the detail with which work goes back."""
    results = list(results)
    names = ", ".join(f"`{result.command}`" for result in results)
    reason = f"The plan verifies the work with {names}, which did not pass."
    order = (
        "Mend the work. If the command itself is wrong, change nothing for its sake, say why, "
        "and report `done`."
    )
    shown = (f"$ {each.command}\n{each.output}\n{each.cause}".rstrip() for each in results)
    return reason, "\n\n".join([order, *shown])
