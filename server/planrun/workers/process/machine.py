"""Tells this machine from others. Its host name cannot: a Mac changes that with the network."""

from functools import cache

import machineid


@cache
def machine_id() -> str:
    """A hash, since the id itself is meant to stay on the machine. Empty if it has none."""
    try:
        return machineid.hashed_id("planrun")
    except machineid.MachineIdNotFound:
        return ""
