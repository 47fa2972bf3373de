"""What a person is shown before an approval, a cancel or a rollback, and the question to ask."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.engine.commands.decide import require_adopted
from planrun.engine.messages.requests import Refusal
from planrun.engine.messages.values import Permission
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import Plan
from planrun.runtime.runs.repository import RunHandle
from planrun.service.runs import rollback, send
from planrun.service.runs.actions import requests_meant
from planrun.service.text import LENS_WIDTH, one_line, plain, visible, with_breaks_marked
from planrun.service.view_types import Action
from planrun.service.views import questions

ConfirmationKind = Literal["undo", "text", "changes"]
"""Whether it is about what an action takes back, a text to approve, or a diff to approve."""

_ROW_WIDTH = 36
"""A sidebar's row shows this much of a command."""
_MOST_NAMED = 12


class Confirmation(NamedTuple):
    action: Action
    """The action, bound to exactly what is shown. Its title is the button that agrees."""
    kind: ConfirmationKind
    question: str
    detail: str
    evident: bool = False
    """Whatever offers the action has said all of this already."""
    from_agent: bool = False


def confirmation_for(
    handle: RunHandle, action: Action, plan: Plan | None = None
) -> Confirmation | None:
    """None if there is nothing to ask about: the action is harmless, or will be refused."""
    if action.verb == "cancel":
        return _of_cancel(handle.state, action)
    if action.verb == "rollback" and action.task:
        return _of_rollback(handle, action, action.task, plan)
    if action.verb != "approve":
        return None
    run = handle.state
    if ids := requests_meant(handle, action, plan):
        waiting = [asked for asked in run.permissions.values() if asked.id in ids]
        return _of_requests(run, action, waiting) if waiting else None
    if action.subject:
        return next((_of_gate(task, action) for task in _at_gate(run, action.subject)), None)
    if action.task is None:
        return None
    task = run.tasks[send.task_key(handle, action.task, plan)]
    require_adopted(task)
    if task.gate is None:
        # Left to the run, it could fall on something that has come by then.
        raise Refusal(f"Task {task.spec.id} is not waiting for approval.")
    return _of_gate(task, action)


def confirmation_before(
    handle: RunHandle, action: Action, plan: Plan | None = None
) -> Confirmation | None:
    """For an editor. An action with a subject was offered, beside a line about that subject."""
    found = confirmation_for(handle, action, plan)
    return None if found and found.evident and action.subject else found


def command_to_approve(handle: RunHandle, actions: Sequence[Action]) -> str | None:
    """The command that the Approve among these actions would run, if there is one."""
    run = handle.state
    subject = next((action.subject for action in actions if action.verb == "approve"), None)
    if asked := run.permissions.get(subject or ""):
        command = asked.command
    else:
        command = next(map(questions.gate_command, _at_gate(run, subject)), None)
    return with_breaks_marked(command) if command else None


def _at_gate(run: Run, subject: str | None) -> Iterator[TaskRun]:
    return (task for task in run.tasks.values() if task.gate and task.gate.subject == subject)


def confirmation_file(handle: RunHandle, confirmation: Confirmation) -> Path:
    name = f"{confirmation.action.verb}-{(confirmation.action.subject or 'run')[:40]}"
    suffix = "diff" if confirmation.kind == "changes" else "txt"
    text = f"{confirmation.question}\n\n{confirmation.detail}\n"
    return handle.file_to_show(f"{name}.{suffix}", text)


def _of_requests(run: Run, action: Action, waiting: list[Permission]) -> Confirmation:
    bound = replace(action, subject=",".join(asked.id for asked in waiting))
    if action.option == "all":
        texts = (f"{questions.asker_of(run, a)[1]}. {questions.request_text(a)}" for a in waiting)
        count = "this request" if len(waiting) == 1 else f"these {len(waiting)} requests"
        bound = replace(bound, title="Allow all")
        return Confirmation(bound, "text", f"Allow {count}?", "\n\n".join(texts), from_agent=True)
    [asked] = waiting
    who = one_line(questions.asker_of(run, asked)[1], 80)
    title, question = "Approve", f"{who}: allow this once?"
    if action.option == "always":
        title, question = "Always allow", f"{who}: allow this in this repository from now on?"
    summary = questions.request_summary(asked)
    # A fix task has no line in the plan, so its buttons stand above the title with no words.
    has_a_line = asked.task is None or not run.tasks[asked.task].is_fix_task
    fits = _fits(f"It asks to {summary}", summary.partition(": ")[2])
    return Confirmation(
        replace(bound, title=title),
        "changes" if asked.kind == "edit" and asked.diff else "text",
        question,
        questions.request_text(asked),
        evident=has_a_line and fits and not asked.diff,
        from_agent=True,
    )


def _of_gate(task: TaskRun, action: Action) -> Confirmation:
    assert task.gate is not None
    bound = replace(action, title="Approve", subject=task.gate.subject)
    question, reason = f"Approve task {_name(task)}?", task.gate.reason
    if not (command := questions.gate_command(task)):
        kind: ConfirmationKind = "changes" if task.gate.kind == "after" else "text"
        return Confirmation(bound, kind, question, plain(reason), evident=not task.is_fix_task)
    is_named = reason.endswith(command)
    lead = reason.removesuffix(command).rstrip() if is_named else f"{reason} It will run:"
    evident = is_named and _fits(reason, command)
    return Confirmation(bound, "text", question, visible(f"{lead}\n{command}"), evident)


def _fits(sentence: str, command: str) -> bool:
    """Whether a view of one short line shows the command exactly."""
    is_short = len(sentence) <= LENS_WIDTH and len(command) <= _ROW_WIDTH
    return is_short and " ".join(visible(command).split()) == command


def _of_cancel(run: Run, action: Action) -> Confirmation | None:
    forced = action.option == "force"
    if run.ended or (run.cancelled and not forced):
        return None
    tasks, origin = run.tasks.values(), run.origin
    lines = []
    if forced:
        where = f" in {', '.join(map(str, run.strays))}" if run.strays else ""
        lines.append(f"A worker may still be running{where}, and nothing will stop it.")
    elif working := [_name(task) for task in tasks if task.effect_id is not None]:
        lines.append(f"It stops {_tasks(working)}.")
    if unlanded := [_name(task) for task in tasks if task.verdict and not task.landed]:
        lines.append(f"It takes back the ticks of {_tasks(unlanded)}.")
        lines.append(
            f"That work stays on {origin.branch}, and never lands on {origin.base_branch}."
        )
    else:
        lines.append("It takes back no tick.")
    if run.rest is None and not forced:
        lines.append("The run goes on until you answer. What it does by then is taken back too.")
    if any(task.landed for task in tasks):
        lines.append(f"What has landed on {origin.base_branch} stays.")
    lines.append("A cancelled run cannot be resumed.")
    question = f"{'Force cancel' if forced else 'Cancel'} the run of {one_line(run.title, 60)}?"
    return Confirmation(replace(action, title="Yes"), "undo", question, plain("\n".join(lines)))


def _of_rollback(
    handle: RunHandle, action: Action, name: str, plan: Plan | None
) -> Confirmation | None:
    undoing = rollback.undoing_of(handle, name, plan)
    if not undoing.tasks:
        return None
    names = list(dict.fromkeys(map(_name, undoing.tasks)))
    lines = [f"It takes back the work and the ticks of {_tasks(names)}."]
    if undoing.paths:
        lines.append(f"It undoes the changes to {_listed(undoing.paths)}.")
    lines += [
        f"What has landed is reverted on {branch}, with new commits."
        if landed
        else f"What has not landed is taken off {branch}, and kept under a ref."
        for branch, landed in undoing.branches.items()
    ]
    others = " and what depends on it" if len(names) > 1 else ""
    question = f"Roll back task {one_line(name, 40)}{others}?"
    bound = replace(action, title="Yes", subject=undoing.subject)
    return Confirmation(bound, "undo", question, visible("\n".join(lines)))


def _name(task: TaskRun) -> str:
    return f"{one_line(task.spec.id, 40)} ({one_line(task.spec.title, 40)})"


def _tasks(names: Sequence[str]) -> str:
    return f"{'task' if len(names) == 1 else 'tasks'} {_listed(names)}"


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
