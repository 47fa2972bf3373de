"""Named points at which a test can have the controller killed."""

import os
import signal


def fault_point(name: str) -> None:
    """Lists the point in the file `PLANRUN_FAULT_LOG`, as `accept:acted#2` the second time.

    If `PLANRUN_FAULT` is that line, this process is killed. The count lives in the file, so the
    next controller gets past.
    """
    log = os.environ.get("PLANRUN_FAULT_LOG")
    if not log:
        return
    import fcntl

    with open(log, "a+") as file:
        # Effects run side by side, and two of them must not take one number.
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        point = f"{name}#{1 + sum(line.startswith(f'{name}#') for line in file)}"
        file.write(f"{point}\n")
    if os.environ.get("PLANRUN_FAULT") == point:
        os.kill(os.getpid(), signal.SIGKILL)
