"""Sends requests to a run, and waits until it has acted on them."""

import os
import sys
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from planrun.advice import Advice
from planrun.engine.commands.plan_edits import keys_by_id
from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import Stage
from planrun.errors import PlanrunError
from planrun.plan.attributes.table import NO_REASON
from planrun.plan.edits.marks import Skip
from planrun.plan.model import Plan
from planrun.plan.parse import parse
from planrun.repo.checkout import user_name
from planrun.runtime import controller_process, settings_files, stored_settings
from planrun.runtime.agents.selection import require_agents
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import read_text, require_no_errors
from planrun.runtime.runs.repository import RunHandle
from planrun.runtime.runs.task_ids import NoSuchTask, find_task_id
from planrun.runtime.sandbox.answers import keep_answer
from planrun.service.plans.lint import read_plan
from planrun.service.plans.lookup import unfinished_run
from planrun.service.plans.reading import as_run_by
from planrun.store.inbox import InboxItem
from planrun.store.paths import owner_id
from planrun.workers.process.handle import newest_process
from planrun.workers.process.machine import is_this_machine

POLL_S = 0.02
_CONTROLLER_STARTS = 3


def require_may_steer() -> None:
    """Refuses on Windows, and in any process that a run started."""
    if sys.platform == "win32":
        raise PlanrunError("Plans run on Linux and macOS. On Windows, open this folder in WSL.")
    if run_id := os.environ.get("PLANRUN_RUN"):
        raise PlanrunError(
            f"This process was started by run {run_id}, so it may not start, approve, skip or "
            "steer anything. Do that from your own terminal or editor."
        )


def send(handle: RunHandle, request: rq.Request) -> None:
    """Posts to the run's inbox, starting a controller if need be, and waits for the reply."""
    require_may_steer()
    repository, origin = handle.repository, handle.state.origin
    forced = isinstance(request, rq.Cancel) and request.force
    if handle.interrupted and not forced and not _ran_here(handle):
        raise PlanrunError(
            f"This run was at work on {origin.host}, and from here nothing can show that it has "
            f"stopped. Continue it there, {Advice.LEAVE_ANOTHER_MACHINE}"
        )
    _require_sound_plan(handle, request)
    if not handle.state.effects and handle.state.rest:
        controller_process.replace_if_outdated(repository.paths, handle.id)
    item = InboxItem(uuid.uuid4().hex, user_name(repository.checkout), request)
    repository.journal.inbox.post(handle.id, item)
    starts = 0
    while not (reply := repository.journal.inbox.reply(item.key))[0]:
        if controller_process.controller_pid(repository.paths, handle.id) is None:
            if starts == _CONTROLLER_STARTS:
                raise PlanrunError(
                    "The run's controller keeps stopping; your request waits for the next one. "
                    + controller_process.last_words(repository.paths, handle.id)
                )
            starts += controller_process.ensure_controller(repository.paths, handle.id)
        time.sleep(POLL_S)
    handle.refresh()
    if reply[1] is not None:
        _require_agents(handle, request)
        raise rq.Refusal(reply[1])


def _ran_here(handle: RunHandle) -> bool:
    """Whether the run began on this machine, or its newest process did.

    The second can be known without a machine id. The owner's id would not show it, since machines
    can share a home folder.
    """
    origin = handle.state.origin
    if is_this_machine(origin.machine, origin.host):
        return True
    process = newest_process(handle.repository.paths.run(handle.id))
    return process is not None and process.began_in_this_boot


def _require_sound_plan(handle: RunHandle, request: rq.Request) -> None:
    """The controller would refuse to adopt a plan with errors too, but only in words."""
    run = handle.state
    starting = run.stage is not Stage.WORK and not run.effects
    adopts = isinstance(request, (rq.Amend, rq.Continue, rq.Answer) if starting else rq.Amend)
    if adopts and not (run.cancelled or run.ended) and write_marks.on_base_branch(run):
        require_no_errors(as_run_by(handle, read_plan(handle.plan)), handle.plan)


def _require_agents(handle: RunHandle, request: rq.Request) -> None:
    """Gives a refusal for want of an agent its type back.

    This is not asked beforehand, since a live controller's PATH may have an agent that ours lacks.
    """
    run = handle.state
    if isinstance(request, rq.Continue | rq.Tune) and request.flags and not run.ended:
        settings = stored_settings.load({**run.settings, **request.flags})
        require_agents(settings, (task.spec for task in run.to_do))


def until_at_rest(handle: RunHandle) -> None:
    while handle.state.rest is None and handle.controller_pid is not None:
        time.sleep(POLL_S)
        handle.refresh()


def task_key(
    handle: RunHandle, name: str, plan: Plan | None = None, look_again: bool = True
) -> str:
    """The run's key for the task that `name` means in the plan now, even if it was renumbered."""
    key = _known_key(handle, name, plan)
    if key is None and look_again and handle.state.rest and not handle.state.ended:
        send(handle, rq.Look())
        key = _known_key(handle, name, plan)
    if key is None:
        raise NoSuchTask([task.spec.id for task in handle.state.tasks.values()], name)
    return key


def _known_key(handle: RunHandle, name: str, plan: Plan | None = None) -> str | None:
    run = handle.state
    if plan is None and not run.ended and write_marks.on_base_branch(run):
        with suppress(PlanrunError):
            plan = as_run_by(handle, read_plan(handle.plan))
    if plan and (found := find_task_id([task.id for task in plan.tasks], name)):
        return keys_by_id(run, plan).get(found)
    by_id = {task.spec.id: key for key, task in run.tasks.items()}
    found = find_task_id(list(by_id), name)
    return by_id[found] if found else None


def answer_questions(handle: RunHandle, replies: Mapping[str, rq.Reply]) -> None:
    """Answers the questions at a run's start. `replies` go by the question's id."""
    require_may_steer()
    if reply := replies.get("approval-mode"):
        mode = "all" if reply.choice == "unattended" else "allowlist"
        settings_files.keep_approval_mode(Path(handle.state.origin.home), mode)
    hold = handle.state.hold
    for question in hold.questions if hold else ():
        reply = replies.get(question.id)
        if question.refused and reply and reply.choice in question.choices:
            keep_answer(Path(handle.state.origin.home), question.refused, reply.choice)
    send(handle, rq.Answer(dict(replies)))


def skip_mark(plan: Plan, name: str, reason: str) -> Skip:
    """The mark that skips a task of a plan that has no run."""
    tasks = {task.id: task for task in plan.tasks}
    if (found := find_task_id(list(tasks), name)) is None:
        raise NoSuchTask(list(tasks), name)
    if tasks[found].done:
        raise PlanrunError(f"Task {found} is already done, so it cannot be skipped.")
    return Skip(tasks[found].spec, reason or NO_REASON)


def skip_in_run(handle: RunHandle, name: str, reason: str, plan: Plan | None = None) -> bool:
    """Skips the task, or waives the review, that `name` means. True if it was a review."""
    run = handle.state
    is_review = any(reviewer.name == name for reviewer in run.policy.reviewers)
    if is_review and all(task.spec.id != name for task in run.tasks.values()):
        send(handle, rq.Waive(name, reason))
        return True
    send(handle, rq.SkipTask(task_key(handle, name, plan), reason or NO_REASON))
    return False


def skip_task(path: Path, name: str, reason: str) -> bool:
    """As `skip_in_run`, for a plan that may have no run."""
    require_may_steer()
    if handle := unfinished_run(path):
        return skip_in_run(handle, name, reason)
    text, encoding = read_text(path)
    plan = parse(text)
    write_marks.write_mark(path, plan, encoding, skip_mark(plan, name, reason))
    return False


def pick_up(handle: RunHandle) -> None:
    """Gives an interrupted run a controller again, if this user began it on this machine."""
    run, repository = handle.state, handle.repository
    stalled = handle.needs_controller or repository.journal.inbox.has_open(handle.id)
    ours = run.origin.owner == owner_id()
    if stalled and ours and _ran_here(handle) and "PLANRUN_RUN" not in os.environ:
        controller_process.ensure_controller(repository.paths, handle.id)
