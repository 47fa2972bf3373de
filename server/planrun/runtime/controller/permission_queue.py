"""Holds agents' permission requests until a rule or a person decides them."""

from collections.abc import Iterable

from msgspec.structs import replace

from planrun.engine.messages import events as ev
from planrun.engine.messages.effects import task_of
from planrun.engine.messages.values import Permission
from planrun.engine.rules import stated
from planrun.engine.scheduling import permissions
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run
from planrun.runtime import stored_settings
from planrun.runtime.notices import PermissionRequest
from planrun.workers.acp.types import Decision
from planrun.workers.permissions.rules import Rules, describe, judge


class PermissionQueue:
    def __init__(self) -> None:
        self._waiting: dict[str, tuple[int, PermissionRequest]] = {}

    def take(self, effect_id: int, asking: PermissionRequest) -> None:
        self._waiting[asking.id] = (effect_id, asking)

    def withdraw_orphans(self, change: Change) -> None:
        """Denies requests made to an earlier controller, which cannot be answered now."""
        for asked in list(change.run.permissions.values()):
            if asked.id not in self._waiting:
                permissions.decide(change, asked, False, "the loss of the controller")

    def rule(self, change: Change) -> None:
        """Applies the rules to every waiting request, since they may have changed meanwhile."""
        run = change.run
        decided = {e.id for e in change.events if isinstance(e, ev.PermissionDecided)}
        for name, (effect_id, asking) in list(self._waiting.items()):
            if effect_id not in run.effects:
                self._waiting.pop(name)[1].decision.set_result(Decision(False))
            elif name not in decided:
                self._rule_on(change, effect_id, asking)

    def deliver(self, events: Iterable[ev.Event]) -> None:
        """Tells agents the decisions in `events`. Call it only once those are in the journal."""
        for event in events:
            if isinstance(event, ev.PermissionDecided) and event.id in self._waiting:
                _, asking = self._waiting.pop(event.id)
                asking.decision.set_result(Decision(event.allowed, event.instruction))

    @staticmethod
    def _rule_on(change: Change, effect_id: int, asking: PermissionRequest) -> None:
        run, request = change.run, asking.request
        key = task_of(run.effects[effect_id].effect)
        rules = _rules(run, key, asking)
        ruling = judge(request, rules)
        queued = run.permissions.get(asking.id)
        command = request.command if request.kind == "command" else None
        what = describe(request, asking.folder)
        asked = queued or Permission(
            asking.id, effect_id, key, what, command, request.diff, kind=request.kind
        )
        if ruling.action != "ask":
            permissions.decide(change, asked, ruling.action == "allow", f"rule: {ruling.why}")
        elif queued is None or (queued.decide_at is not None) != (rules.mode == "ai"):
            decide_at = change.now + permissions.PATIENCE_S if rules.mode == "ai" else None
            change.emit(ev.PermissionAsked(replace(asked, decide_at=decide_at)))
            if decide_at and not asking.wants_advice.done():
                asking.wants_advice.set_result(None)


def _rules(run: Run, key: str | None, asking: PermissionRequest) -> Rules:
    settings = stored_settings.load(run.settings)
    # What follows from a departure that needs confirming must not happen before anyone has seen it.
    departed = key is not None and run.policy.confirm_deviations and run.tasks[key].deviations
    return Rules(
        mode="ask" if departed else settings.approval or "allowlist",
        lane=asking.folder,
        checks=(*run.checks, *stated.of_plan(run), *(run.tasks[key].spec.checks if key else ())),
        allow=settings.allow,
        allow_exact=(*settings.allow_exact, *run.allowed_commands),
        deny=settings.deny,
        read_only=asking.read_only,
        asks_to_read=asking.asks_to_read,
    )
