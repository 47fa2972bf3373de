"""The variable by which a command's processes are known. Standard library only.

macOS hides the environment of Apple's own programs, such as `/bin/sh`, so they show no marker.
"""

import ctypes
import os
import sys
from functools import cache

MARKER = "PLANRUN_PROCESS"
"""Inherited by all that a command starts. Its value is the supervisor's folder."""

_CTL_KERN, _KERN_PROCARGS2 = 1, 49


def is_marked(pid: int, folder: str) -> bool:
    return os.fsencode(f"{MARKER}={folder}") in _environment(pid)


def environment_in(procargs: bytes) -> list[bytes]:
    """Parses KERN_PROCARGS2: argc, the program's path, padding, the arguments, the environment."""
    count = int.from_bytes(procargs[:4], sys.byteorder)
    return procargs[4:].partition(b"\0")[2].lstrip(b"\0").split(b"\0")[count:]


def _environment(pid: int) -> list[bytes]:
    """The entries that the process was started with. Empty if they cannot be read."""
    if sys.platform == "darwin":
        # Not `ps -E`, in whose output an argument looks the same as a variable.
        name, buffer = (ctypes.c_int * 3)(_CTL_KERN, _KERN_PROCARGS2, pid), _procargs_buffer()
        size = ctypes.c_size_t(len(buffer))
        if ctypes.CDLL(None).sysctl(name, 3, buffer, ctypes.byref(size), None, ctypes.c_size_t(0)):
            return []
        return environment_in(ctypes.string_at(buffer, size.value))
    try:
        with open(f"/proc/{pid}/environ", "rb") as file:
            return file.read().split(b"\0")
    except OSError:
        return []


@cache
def _procargs_buffer() -> "ctypes.Array[ctypes.c_char]":
    """Shared between calls, since it is a megabyte and a supervisor has one thread."""
    return ctypes.create_string_buffer(os.sysconf("SC_ARG_MAX"))
