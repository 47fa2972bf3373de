"""The queue of workers' requests to use a tool. Each decision is an event that says who made it."""

from msgspec.structs import replace

from planrun.engine.messages import events as ev
from planrun.engine.messages.requests import Permit, Refusal
from planrun.engine.messages.values import Permission
from planrun.engine.state.apply import Change

PATIENCE_S = 30
"""In the `ai` mode: how long a suggestion is waited for, and how long the user then has."""


def decide(change: Change, permission: Permission, allowed: bool, by: str) -> None:
    change.emit(ev.PermissionDecided(permission.id, permission.task, permission.what, allowed, by))


def answer(change: Change, request: Permit, by: str) -> None:
    waiting = [p for p in change.run.permissions.values() if p.id in request.ids]
    if not waiting:
        raise Refusal("That request has already been answered or withdrawn.")
    for asked in waiting:
        always = asked.command if request.always and request.allowed else None
        decided = ev.PermissionDecided(asked.id, asked.task, asked.what, request.allowed, by)
        change.emit(replace(decided, instruction=request.instruction, always=always))


def suggest(change: Change, permission_id: str, allow: bool, reason: str) -> None:
    asked = change.run.permissions.get(permission_id)
    if asked and asked.decide_at:
        advised = replace(asked, suggestion=allow, suggestion_reason=reason)
        change.emit(ev.PermissionAsked(replace(advised, decide_at=change.now + PATIENCE_S)))


def decide_overdue(change: Change) -> None:
    for asked in list(change.run.permissions.values()):
        if asked.decide_at and asked.decide_at <= change.now:
            advised = asked.suggestion is not None
            by = "the ai's advice" if advised else "the ai mode, with no suggestion"
            decide(change, asked, bool(asked.suggestion), by)
