"""Whose work a proof is sought for, and who may share in one."""

from collections.abc import Iterator

from planrun.engine.messages.values import Candidate
from planrun.engine.messages.verdict import Examination
from planrun.engine.state.run import Run, TaskRun


def group(run: Run) -> list[TaskRun]:
    """The accepted tasks that have yet to meet the plan's checks, oldest first."""
    waiting = (t for t in run.tasks.values() if t.verdict and t.verdict.awaits_checks)
    return sorted(waiting, key=lambda task: task.accepted_at or 0)


def is_sought(run: Run, task: TaskRun | None, *, with_group: bool) -> bool:
    """Whether there is an agent's or a person's work to examine, in the task or in its group."""
    tasks = [*(group(run) if with_group else ()), *filter(None, [task])]
    return run.policy.proof != "off" and any(t.has_agent_work or t.done_by for t in tasks)


def examined(run: Run) -> Iterator[tuple[TaskRun, Examination]]:
    for task in run.tasks.values():
        if task.verdict and task.candidate and task.candidate.examination:
            yield task, task.candidate.examination


def rewriters(run: Run) -> dict[str, str]:
    """By test file: the key of a task that rewrote it, and that other work has followed."""
    return {
        path: task.key
        for task, found in examined(run)
        if task.key != run.last_accepted
        for path in found.rewritten
    }


def is_lacking(run: Run, task: TaskRun, candidate: Candidate) -> bool:
    """Whether the settings require a proof of its candidate, and there is none."""
    found = candidate.examination
    if run.policy.proof != "required" or found is None or found.proof:
        return False
    # A tester's tests pass on the code that is there, and a test-first task's are meant to fail.
    only_tests = task.role == "tester" or task.spec.expect_fail
    has_work = found.of_group or bool(candidate.digest)
    return found.complete and has_work and not only_tests
