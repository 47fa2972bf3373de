"""Which sandbox a run has on this machine, by its settings."""

from functools import cache

from planrun.config.settings import Confined, Settings
from planrun.engine.messages.events import SandboxChosen
from planrun.engine.messages.values import Sandboxing
from planrun.engine.state.apply import Change
from planrun.errors import PlanrunError
from planrun.workers.sandbox.backends import Found, find_backend
from planrun.workers.sandbox.policy import Backend

found_here = cache(find_backend)
"""For a controller, which tries the backends once."""


def backend_for(settings: Settings, what: Confined | None = None) -> Backend | None:
    """None if such a command runs unconfined. Agents go with no `what`."""
    if settings.sandbox.mode == "off" or what in settings.sandbox.exempt:
        return None
    require_sandbox(settings, found_here())
    return found_here().backend


def require_sandbox(settings: Settings, found: Found) -> None:
    if settings.sandbox.mode == "required" and found.backend is None:
        why = " ".join(found.problems)
        raise PlanrunError(
            f"`sandbox.mode` is `required`, and no sandbox works here. {why}".strip()
        )


def note_sandbox(change: Change, settings: Settings, found: Found | None = None) -> None:
    """Records the sandbox that commands get from now on, if that is news."""
    now = Sandboxing(off=True)
    if settings.sandbox.mode != "off":
        backend = (found or found_here()).backend
        if backend is None and settings.sandbox.mode == "required":
            return
        now = (
            Sandboxing(backend.name, unconfined=settings.sandbox.exempt)
            if backend
            else Sandboxing()
        )
    if change.run.sandboxes[-1:] != (now,):
        change.emit(SandboxChosen(now))
