"""The TCP ports that programs on this machine have chosen to listen on. Only Linux tells."""

import time
from collections.abc import Callable, Set
from contextlib import suppress
from pathlib import Path

import psutil

_LISTEN = "0A"
_FIRST_EPHEMERAL = 32768
"""From here on the system hands ports out, so two programs agree on one only if they are told."""


class PortWatch:
    """Made before a run's commands begin, so that the services which were there do not count."""

    def __init__(self, run_id: str, spelled_out: Callable[[Set[int]], Set[int]]) -> None:
        """`spelled_out` gives those of some ports whose numbers the project's files have."""
        self._run_id, self._spelled_out = run_id, spelled_out
        self._harmless, self._looked_at = _open_ports(), 0.0

    def fixed_port(self, *, every_s: float = 0) -> int | None:
        """One that the run may have opened. None too if it has looked within `every_s`."""
        if time.monotonic() - self._looked_at < every_s:
            return None
        self._looked_at, new = time.monotonic(), _open_ports() - self._harmless
        if high := {port for port in new if port >= _FIRST_EPHEMERAL}:
            self._harmless |= high - self._spelled_out(high)
        for port in new - self._harmless:
            if is_own := self._is_own(port):
                return port
            self._harmless |= set() if is_own is None else {port}
        return None

    def _is_own(self, port: int) -> bool | None:
        """True too of another user's process, as a container's may be. None if it has closed."""
        for each in psutil.net_connections("tcp"):
            if each.status == psutil.CONN_LISTEN and each.laddr and each.laddr.port == port:
                with suppress(psutil.Error):
                    owner = psutil.Process(each.pid).environ() if each.pid else None
                    return owner is None or owner.get("PLANRUN_RUN") == self._run_id
        return None


def _open_ports() -> frozenset[int]:
    """Without psutil, which would also search every process for its sockets."""
    tables = (table.read_text() for table in Path("/proc/net").glob("tcp*"))
    rows = (line.split() for table in tables for line in table.splitlines()[1:])
    return frozenset(int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTEN)
