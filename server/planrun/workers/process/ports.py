"""The TCP ports that programs on this machine have chosen to listen on."""

from pathlib import Path

_LISTEN = "0A"
_FIRST_EPHEMERAL = 32768
"""From here on the system hands ports out, so no two programs agree on one by accident."""


def fixed_ports() -> set[int] | None:
    """None if the system does not say. psutil would also search every process for its sockets."""
    tables = [table.read_text() for table in Path("/proc/net").glob("tcp*")]
    rows = (line.split() for table in tables for line in table.splitlines()[1:])
    ports = (int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTEN)
    return {port for port in ports if port < _FIRST_EPHEMERAL} if tables else None
