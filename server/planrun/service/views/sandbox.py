"""Which sandbox a run had, and what that leaves open."""

from planrun.advice import Advice
from planrun.engine.messages.values import Sandboxing, SandboxName
from planrun.engine.state.run import Run
from planrun.service.view_types import SandboxView
from planrun.workers.process import landlock

TITLES: dict[SandboxName, str] = {
    "bubblewrap": "bubblewrap",
    "seatbelt": "Seatbelt",
    "landlock": "Landlock",
}
"""The strongest is first."""
_LEFT_OPEN: dict[SandboxName | None, str] = {
    "bubblewrap": "",
    "seatbelt": "planrun's profile for it has never been tested on a Mac.",
    "landlock": (
        "It stops writes, but agents can read your keys, change the modes and times of your files, "
        "and may be able to change their own settings."
    ),
    None: "Agents and checks can change and read all that you can.",
}
_IN_PLACE_UNDER_LANDLOCK = "In your checkout they can also change its git folder, with the journal."


def sandbox_view(run: Run) -> SandboxView | None:
    """None for a run that ended before there were sandboxes."""
    if not run.sandboxes:
        return None
    strength = [*TITLES, None]
    weakest = max(reversed(run.sandboxes), key=lambda each: strength.index(each.backend))
    unconfined = tuple(dict.fromkeys(what for each in run.sandboxes for what in each.unconfined))
    names = ", then ".join(dict.fromkeys(map(_name, run.sandboxes)))
    gaps = _gaps(Sandboxing(weakest.backend, weakest.off, unconfined))
    if weakest.backend == "landlock" and any(map(run.in_checkout, run.tasks.values())):
        gaps.insert(1, _IN_PLACE_UNDER_LANDLOCK)
    return SandboxView(weakest.backend, f"Sandbox: {names}", " ".join(gaps))


def left_open(backend: SandboxName | None) -> str:
    lets_sockets_through = backend == "landlock" and landlock.version() < landlock.CONNECT_SINCE
    sockets = " On this kernel they can reach Docker and ssh-agent too."
    return _LEFT_OPEN[backend] + (sockets if lets_sockets_through else "")


def left_unconfined(kinds: tuple[str, ...]) -> str:
    return f"Unconfined, by your settings: {', '.join(kinds)}." if kinds else ""


def announcement(now: Sandboxing) -> str:
    return " ".join([f"Sandbox: {_name(now)}.", *_gaps(now)])


def _name(each: Sandboxing) -> str:
    return TITLES[each.backend] if each.backend else "off" if each.off else "none"


def _gaps(each: Sandboxing) -> list[str]:
    gaps = [left_open(each.backend)]
    if each.backend:
        gaps.append(left_unconfined(each.unconfined))
    if each.backend in ("landlock", None) and not each.off:
        gaps.append(str(Advice.GET_A_SANDBOX))
    return list(filter(None, gaps))
