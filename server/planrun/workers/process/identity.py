"""Tells processes apart, across pid reuse and reboots. Standard library only."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress

Identity = dict[str, object]


def identify(pid: int) -> Identity:
    # The first release compares whole records, so to it one with another field is a dead process.
    return {"pid": pid, "started": start_time(pid), "boot": boot_id(), "host": os.uname().nodename}


def is_alive(identity: Identity) -> bool:
    """Whether that very process still runs, and not another that was given its pid."""
    pid = identity.get("pid")
    if not isinstance(pid, int) or not identity["started"]:
        return False
    return start_time(pid) == identity["started"] and is_of_this_boot(identity)


def is_of_this_boot(identity: Identity) -> bool:
    """A boot's id is random, so this also proves the same machine, whatever its host name."""
    return identity["boot"] == boot_id()


def session_of(leader: Identity) -> int | None:
    """The id of the session that the process began, unless that id may now be another session's.

    A pid is not given out again while a session has it as its id. So if another process has the
    pid, the session has ended.
    """
    pid = leader.get("pid")
    if not isinstance(pid, int) or not is_of_this_boot(leader):
        return None
    return pid if start_time(pid) in ("", leader["started"]) else None


def is_in_session(pid: int, session: int | None) -> bool:
    try:
        # To getsid, 0 means the caller. On macOS it is also the kernel's pid.
        return pid != 0 and os.getsid(pid) == session
    except OSError:
        return False


def send(identity: Identity, signal: int) -> None:
    """Signals the process, unless it has ended and its pid may be another's."""
    pid = identity.get("pid")
    if isinstance(pid, int) and is_alive(identity):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal)


def start_time(pid: int) -> str:
    """When the process started, in the system's own terms. Empty if it has ended."""
    if sys.platform == "linux":
        fields = _stat(pid)
        return fields[19] if fields and fields[0] not in "ZX" else ""
    state, _, started = _ask("ps", "-o", "state=,lstart=", "-p", str(pid)).partition(" ")
    return "" if state.startswith("Z") else started.strip()


def boot_id() -> str:
    if sys.platform == "linux":
        with open("/proc/sys/kernel/random/boot_id") as file:
            return file.read().strip()
    return _ask("sysctl", "-n", "kern.bootsessionuuid")


def descendants(root: int, is_stray: Callable[[int], bool] | None = None) -> list[Identity]:
    """The living processes below `root`, and any strays with the processes below them."""
    children: dict[int, list[int]] = {}
    found: set[int] = set()
    for pid, parent in _process_table():
        children.setdefault(parent, []).append(pid)
        if is_stray and pid != root and is_stray(pid):
            found.add(pid)
    queue = [root, *found]
    while queue:
        fresh = set(children.get(queue.pop(), ())) - found
        found |= fresh
        queue += fresh
    return [identity for identity in map(identify, found) if identity["started"]]


def _process_table() -> list[tuple[int, int]]:
    """Each pid, with its parent's."""
    if sys.platform == "linux":
        stats = ((int(name), _stat(int(name))) for name in os.listdir("/proc") if name.isdigit())
        return [(pid, int(fields[1])) for pid, fields in stats if fields]
    rows = (line.split() for line in _ask("ps", "-axo", "pid=,ppid=").splitlines())
    return [(int(pid), int(parent)) for pid, parent in rows]


def _stat(pid: int) -> list[str]:
    """The fields after the command's name, which may itself hold spaces and brackets."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].decode().split()
    except OSError:
        return []


def _ask(*command: str) -> str:
    import subprocess

    environment = {"PATH": "/bin:/usr/bin:/usr/sbin", "LC_ALL": "C", "TZ": "UTC"}
    answer = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    return answer.stdout.strip()
