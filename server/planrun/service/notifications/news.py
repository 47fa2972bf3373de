"""What a person who is away should know of a run as it stands.

Each piece has a key, which stays the same until something new has happened. Ledgers store the keys,
so a change to one has runs under way tell that piece again.
"""

import os
import shlex
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import Run
from planrun.runtime.notifications.notification import EventName, Notification
from planrun.runtime.runs.repository import RunHandle
from planrun.service.notifications.history import History
from planrun.service.view_types import Action, Prompt, RunView
from planrun.service.views.questions import oldest_request
from planrun.service.views.run import command_for, next_command, view_of

_NOWHERE = Path(os.devnull)
"""No plan is below it, so a command for it names the plan by its full path."""


class _Piece(NamedTuple):
    occasion: object
    event: EventName
    message: str
    next: str
    task: str | None = None
    link: str = ""


def news_of(handle: RunHandle, history: History) -> dict[str, Notification]:
    """By key. The messages are not masked yet."""
    run, news = handle.state, {}
    if run.cancelled:
        return {}
    view = view_of(handle)
    # A plan from outside does not say which repository it runs against.
    enter = f"cd {shlex.quote(run.origin.home)} && " if run.origin.plan_outside else ""
    for piece in (*_needs(run, view, history), *_standstill(run, view, history)):
        key = sha256(repr((piece.event, piece.occasion)).encode()).hexdigest()[:16]
        said = (piece.event, piece.task, piece.message, enter + piece.next, piece.link)
        news[key] = Notification(view.id, view.plan, *said)
    return news


def _needs(run: Run, view: RunView, history: History) -> Iterator[_Piece]:
    states = {task.id: task.state for task in view.all_tasks}
    for prompt in view.prompts:
        if (occasion := _occasion(run, view, prompt, history)) is None:
            continue
        event: EventName = "failed" if states.get(prompt.task or "") == "failed" else "needs-you"
        asked = view.questions if prompt.actions[0].verb == "answer" else ()
        message = " ".join((prompt.message, *(question.message for question in asked)))
        alone = view._replace(state="waiting", prompts=(prompt,))
        yield _Piece(occasion, event, message, next_command(alone, _NOWHERE), prompt.task)


def _occasion(run: Run, view: RunView, prompt: Prompt, history: History) -> object:
    """What makes the prompt the same need as before. None if it is not to be told yet.

    A prompt's own key is for a window, which may well ask again what a message should not repeat.
    """
    action = prompt.actions[0]
    if asked := run.permissions.get(action.subject or ""):
        # `approve` answers a task's oldest request. One with a deadline is decided without anyone.
        is_next = asked is oldest_request(run, asked.task)
        return asked.id if is_next and asked.decide_at is None else None
    if prompt.from_edit:
        # Most edits are mended or adopted by whoever is typing, before they hold anything up.
        is_news = run.rest and not history.person_is_there
        return (prompt.task, action.verb, run.last_effect_id) if is_news else None
    if key := next((task.key for task in view.all_tasks if task.id == prompt.task), None):
        task = run.tasks[key]
        if task.block and task.block.kind == "prerequisite":
            # It wakes by itself, and may find again and again that the same thing is missing.
            return key, task.block.kind, task.failures, history.retries[key]
        return prompt.key, history.retries[key]
    if action.verb == "answer":
        return [question.id for question in view.questions]
    if action.verb == "land" and not run.hold:
        # A note moves the head too, and is no new work.
        return [(task.key, task.accepted_at) for task in run.tasks.values() if task.accepted_at]
    return prompt.key, action.verb


def _standstill(run: Run, view: RunView, history: History) -> Iterator[_Piece]:
    if view.finished:
        report = command_for(view, Action("report", ""), _NOWHERE)
        link = view.request_url
        yield _Piece(run.head, "finished", _outcome(run, view), report, link=link)
    elif view.state == "interrupted":
        message = f"The run has stalled. {view.activity}"
        occasion = (history.controller, run.changed_at)
        yield _Piece(occasion, "interrupted", message, next_command(view, _NOWHERE))
    elif view.state == "paused" and history.own_pause:
        message = f"The run is paused. {run.paused}"
        yield _Piece(history.own_pause, "paused", message, next_command(view, _NOWHERE))


def _outcome(run: Run, view: RunView) -> str:
    if written := kind_of(run).written_plan():
        return f"{view.title}: {view.label}. The plan is in {written}."
    where = f"has landed on {view.base_branch}" if view.landed else f"is on {view.branch}"
    done = f"{view.accepted} of {view.total} tasks done"
    return f"{view.title}: {view.label}, {done}. The work {where}."
