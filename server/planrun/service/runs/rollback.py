"""Rolls a task and its dependants back, in each run that did any of them."""

from hashlib import sha256
from typing import NamedTuple

from planrun.advice import Advice
from planrun.engine.messages.requests import Refusal, Rollback
from planrun.engine.rules import kept
from planrun.engine.run_kinds import kind_of
from planrun.engine.state import graph
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.plan.tasks.matching import match_tasks
from planrun.repo.queries import changes_between
from planrun.runtime.runs.repository import RunHandle
from planrun.service.runs import send
from planrun.service.runs.log import commits_compared
from planrun.service.text import plain


class Undoing(NamedTuple):
    """What a rollback would take back."""

    tasks: list[TaskRun]
    paths: list[str]
    """In place, these may include the user's own edits."""
    branches: dict[str, bool]
    """Each branch that it changes, and whether that is by a revert of landed work."""

    @property
    def subject(self) -> str:
        """Differs once the rollback would take back anything else."""
        keys = [task.key for task in self.tasks]
        return sha256(repr((keys, self.paths, self.branches)).encode()).hexdigest()[:16]


def undoing_of(handle: RunHandle, name: str, plan: Plan | None = None) -> Undoing:
    tasks: dict[tuple[str, str], TaskRun] = {}
    paths, branches = set[str](), {}
    for other, key in _steps(handle, send.task_key(handle, name, plan)):
        run = other.state
        affected = kind_of(run).rolled_back_with(run.tasks[key])
        for task in run.tasks.values():
            has_work = task.verdict or (not task.settled and (task.work or task.effect_id))
            if task.key in affected and has_work:
                tasks[other.id, task.key] = task
                branches[run.origin.base_branch if task.landed else run.origin.branch] = task.landed
                if task.commit and (commits := commits_compared(run, task.key)):
                    paths |= {c.path for c in changes_between(other.repository.root, *commits)}
    paths.discard(handle.state.origin.plan)
    return Undoing(list(tasks.values()), sorted(paths), branches)


def preview_rollback(handle: RunHandle, name: str, plan: Plan | None = None) -> str:
    """Names every file that it takes back."""
    if not (paths := undoing_of(handle, name, plan).paths):
        return "The rollback takes back no file."
    return plain(f"The rollback takes back the changes to {', '.join(paths)}.")


def roll_back(
    handle: RunHandle, name: str, plan: Plan | None = None, subject: str | None = None
) -> list[str]:
    """Gives a line for each ref that keeps what was taken back. `subject` is what was agreed to."""
    send.require_may_steer()
    if subject and subject != undoing_of(handle, name, plan).subject:
        raise Refusal("The run has moved on since you were asked. Roll back again to see how.")
    lines = []
    for number, (other, key) in enumerate(_steps(handle, send.task_key(handle, name, plan))):
        if number == 0 or other.state.tasks[key].landed:
            was_finished, known = other.state.is_landed, len(other.state.kept)
            send.send(other, Rollback(key))
            send.until_at_rest(other)
            if other.state.remark:
                raise PlanrunError(other.state.remark)
            if was_finished and not other.state.finished:
                raise PlanrunError(f"The revert is made, but has not landed. {Advice.SEE_WHY}")
            lines += [plain(kept.describe(record)) for record in other.state.kept[known:]]
    return lines


def _steps(handle: RunHandle, key: str) -> list[tuple[RunHandle, str]]:
    """Each run that has work to take back, newest first, with its key for the task."""
    repository, run = handle.repository, handle.state
    affected = [run.tasks[other].spec for other in graph.with_dependants(run, [key])]
    steps = [(handle, key)] if run.tasks[key].attempts else []
    for other in (repository.run(listed.id) for listed in repository.listed(handle.plan)):
        tasks = list(other.state.tasks.values())
        matched = match_tasks(affected, [task.spec for task in tasks]).values()
        steps += [(other, tasks[index].key) for index in sorted(matched) if tasks[index].landed]
    unfinished = repository.unfinished(handle.plan)
    if unfinished and any(other.id != unfinished.id for other, _ in steps):
        raise PlanrunError(f"An earlier run did that work. Finish or cancel {unfinished.id} first.")
    return steps or [(handle, key)]
