"""Open and Submit: a person's folder for a task or a run, and what becomes of their work there."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from planrun.advice import Advice
from planrun.engine.messages import requests as rq
from planrun.engine.messages.effects import task_of
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import READ_ONLY_ROLES
from planrun.engine.rules import kept
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.run_kinds import kind_of
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.runtime.opened import prepare, save
from planrun.runtime.runs.repository import RunHandle
from planrun.service.runs import send
from planrun.service.text import last_lines, plain


class OpenedWork(NamedTuple):
    path: Path
    title: str
    notes: tuple[str, ...]
    """What to do there, and then whatever is amiss."""


def open_work(
    handle: RunHandle,
    task: str | None,
    plan: Plan | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> OpenedWork:
    """A task that is done is a part of the run's work, so that is what opening it gives."""
    send.require_may_steer()
    key = None if task is None else send.task_key(handle, task, plan)
    known = handle.state.tasks[key] if key else None
    if known is None or known.phase is Phase.DONE or kind_of(handle.state).only_checks(known):
        return _open_run(handle, say)
    send.send(handle, rq.OpenTask(known.key))
    _until_its_worker_has_stopped(handle, known.key)
    ready, name = prepare.open_task(handle, known.key, say), known.spec.id
    notes = [f"Task {name} is yours, and nothing else writes in this folder. {Advice.SUBMIT_IT}"]
    if ready.conflicts:
        notes.append(f"Resolve the conflict in {', '.join(ready.conflicts[:8])}.")
    return _opened(ready, f"Task {name}", notes)


def _open_run(handle: RunHandle, say: Callable[[str], None]) -> OpenedWork:
    run = handle.state
    if not run.head or not kind_of(run).commits:
        raise PlanrunError("The run has no work to open yet.")
    if run.origin.in_place:
        ready = prepare.Ready(Path(run.origin.checkout))
        return _opened(ready, run.title, ["The run works in place, so its work is here."])
    ready = prepare.open_run(handle, say)
    notes = ["This folder has the run's accepted work."]
    if not (run.ended or run.cancelled):
        notes[0] += " What you commit there is checked and included when the run goes on or lands."
    if ready.is_behind:
        notes.append("The run has moved on. The folder has changes of yours, so it stays as it is.")
    return _opened(ready, run.title, notes)


def _opened(ready: prepare.Ready, title: str, notes: list[str]) -> OpenedWork:
    if failed := ready.failed_setup:
        notes.append(f"{describe_failure(failed)}\n{last_lines(failed.output, 10)}")
    notes += [kept.describe(each, kept.FILES_NAMED) for each in ready.kept]
    return OpenedWork(ready.path, plain(title), tuple(map(plain, notes)))


def _until_its_worker_has_stopped(handle: RunHandle, key: str) -> None:
    """Its work is saved only then."""
    while any(task_of(begun.effect) == key for begun in handle.state.effects.values()):
        if handle.controller_pid is None:
            send.send(handle, rq.Look())
        time.sleep(send.POLL_S)
        handle.refresh()


def submit(handle: RunHandle, key: str) -> None:
    task = handle.state.tasks[key]
    if task.phase is Phase.DONE:
        raise rq.Refusal(f"Task {task.spec.id} is already done. To change its work, comment on it.")
    if not task.opened_by:
        raise save.NotOpened(task)
    saved = save.save_task(handle, key)
    send.send(handle, rq.Submit(key, saved.work, saved.kept))
    save.note_taken(handle, key, saved.work)


def hand_back(handle: RunHandle, key: str) -> None:
    """The worker goes on from what the person has made, if it is one that can."""
    run, task = handle.state, handle.state.tasks[key]
    saved = _unsaved(handle, key)
    work, left = (saved.work, saved.kept) if saved else (None, ())
    can_go_on = task.spec.kind == "agent" and task.role not in READ_ONLY_ROLES
    theirs = work or (task.work if task.done_by else None)
    if theirs and not (can_go_on or run.in_checkout(task)):
        left += save.as_left_behind(handle, key, theirs)
        save.note_taken(handle, key, None)
    send.send(handle, rq.HandBack(key, work, left))
    if work and can_go_on:
        save.note_taken(handle, key, work)


def require_nothing_unsubmitted(handle: RunHandle, key: str) -> None:
    """An approval is of what the run has, and would leave the person's changes behind."""
    task = handle.state.tasks[key]
    if task.opened_by and _unsaved(handle, key):
        raise rq.Refusal(
            f"Your folder for task {task.spec.id} has changes that an approval would leave out. "
            "Submit them, or undo them."
        )


def _unsaved(handle: RunHandle, key: str) -> save.Saved | None:
    try:
        saved = save.save_task(handle, key)
    except save.NotOpened:
        return None
    return saved if saved.is_new else None
