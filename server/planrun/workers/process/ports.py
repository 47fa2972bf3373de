"""The TCP ports that programs on this machine have chosen to listen on. Only Linux tells."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

_LISTEN = "0A"
_FIRST_EPHEMERAL = 32768
"""From here on the system hands ports out, so no two programs agree on one by accident."""


class PortWatch:
    """Made before a run's commands begin, so that the services which were there do not count."""

    def __init__(self, run_id: str) -> None:
        self._run_id, self._others, self._looked_at = run_id, _fixed_ports(), 0.0

    def own_port(self, *, every_s: float = 0) -> int | None:
        """One that the run may have opened. None too if it has looked within `every_s`."""
        if time.monotonic() - self._looked_at < every_s:
            return None
        self._looked_at = time.monotonic()
        for port in _fixed_ports() - self._others:
            if (is_own := self._is_own(port)) is not None:
                if is_own:
                    return port
                self._others |= {port}
        return None

    def _is_own(self, port: int) -> bool | None:
        """True too of another user's process, as a container's may be. None if it has closed."""
        for each in psutil.net_connections("tcp"):
            if each.status == psutil.CONN_LISTEN and each.laddr and each.laddr.port == port:
                with suppress(psutil.Error):
                    owner = psutil.Process(each.pid).environ() if each.pid else None
                    return owner is None or owner.get("PLANRUN_RUN") == self._run_id
        return None


def _fixed_ports() -> frozenset[int]:
    """Without psutil, which would also search every process for its sockets."""
    tables = (table.read_text() for table in Path("/proc/net").glob("tcp*"))
    rows = (line.split() for table in tables for line in table.splitlines()[1:])
    ports = (int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTEN)
    return frozenset(port for port in ports if port < _FIRST_EPHEMERAL)
