"""The system calls of Linux's Landlock. Standard library only, since supervisors make them."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Iterable

WRITE_FILE, READ_FILE, TRUNCATE = 1 << 1, 1 << 2, 1 << 14
CHANGE_FOLDER = (1 << 14) - (1 << 4)
"""To remove an entry, make one of any type, or move one to another folder."""
CONNECT = 1 << 16
"""To a socket with a path, whose server is outside the sandbox."""
SCOPES = 0b11
"""No signal, and no connection to an abstract socket, leaves the sandbox."""

TRUNCATE_SINCE, SCOPES_SINCE, CONNECT_SINCE = 3, 6, 9

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_FOR_VERSION, _PATH_BENEATH, _PR_SET_NO_NEW_PRIVS = 1, 1, 38


def version() -> int:
    """That of the kernel's interface. 0 if it has none, or it is switched off."""
    try:
        return _call(_CREATE_RULESET, None, 0, _ASK_FOR_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def ruleset(handled: int, scopes: int, allowed: Iterable[tuple[str, int]]) -> int:
    """A descriptor for `restrict`. The rights in `handled` hold only beneath the allowed paths."""
    attributes = struct.pack("=QQQ", handled, 0, scopes)
    rules = _call(_CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in allowed:
        try:
            place = os.open(path, os.O_PATH)
        except OSError:
            continue
        if not stat.S_ISDIR(os.fstat(place).st_mode):
            rights &= ~CHANGE_FOLDER
        _call(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights & handled, place), 0)
        os.close(place)
    return rules


def restrict(rules: int) -> None:
    """Binds this process and all that it starts, for good."""
    ctypes.CDLL(None).prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call(_RESTRICT_SELF, rules, 0)


def _call(*arguments: int | bytes | None) -> int:
    wide = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := int(ctypes.CDLL(None, use_errno=True).syscall(*wide))) < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result
