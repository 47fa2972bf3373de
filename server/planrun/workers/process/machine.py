"""Tells this machine from others. Its host name cannot: a Mac changes that with the network."""

import socket
from functools import cache

import machineid


@cache
def machine_id() -> str:
    """A hash, since the id itself is meant to stay on the machine. Empty if it has none."""
    try:
        return machineid.hashed_id("planrun")
    except machineid.MachineIdNotFound:
        return ""


def is_this_machine(machine: str, host: str) -> bool:
    """Goes by the host name only if the record or this machine has no id."""
    if machine and machine_id():
        return machine == machine_id()
    return host == socket.gethostname()
