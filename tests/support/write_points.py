"""Makes a fault point of each write to a file, and of each start of a program.

A kill at a named point meets the other effects of a run at any such moment.
"""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from traceback import walk_stack

import planrun
from planrun.fault_points import fault_point

VARIABLE = "FAULTS_AT_WRITES"
_EVENTS = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink", "subprocess.Popen"}
_CALLERS, _OURS = 3, str(Path(planrun.__file__).parent)
_PLUMBING = ("/git.py", "/atomic_write.py")
"""A point is named after the callers of these."""
_busy = threading.local()


def name_writes():
    if VARIABLE in os.environ:
        sys.addaudithook(_name)


def _name(event, arguments):
    opens = event == "open" and not isinstance(arguments[0], int) and arguments[2] & os.O_CREAT
    if not (opens or event in _EVENTS) or getattr(_busy, "now", False):
        return
    stack = [(frame.f_code, line) for frame, line in walk_stack(sys._getframe())]
    ours = [(code, line) for code, line in stack if code.co_filename.startswith(_OURS)]
    if not ours or ours[0][0] is fault_point.__code__:
        return
    places = [f"{code.co_name}.{n}" for code, n in ours if not code.co_filename.endswith(_PLUMBING)]
    _busy.now, where = True, "<".join(places[:_CALLERS])
    fault_point(f"write:{event}:{where}")
    if opens and arguments[1] == "w":
        with suppress(OSError):
            open(arguments[0], "w").close()
            fault_point(f"write:emptied:{where}")
    _busy.now = False
