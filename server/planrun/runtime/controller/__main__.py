"""The controller's process: `python -m planrun.runtime.controller GIT_DIR RUN LOCK_DESCRIPTOR`."""

import gc
import os
import sys
from pathlib import Path


def main(git_dir: str, run_id: str, descriptor: str) -> None:
    # Editors end their whole process tree when they close, so the controller must leave it.
    # Its starter waits for this pid, so the rest is imported afterwards.
    if pid := os.fork():
        os.write(1, str(pid).encode())
        os._exit(0)
    os.dup2(2, 1)
    os.set_inheritable(int(descriptor), False)
    # What is imported is never garbage, and searching it is a tenth of the start.
    gc.disable()

    from planrun.advice import speak_to
    from planrun.errors import PlanrunError
    from planrun.runtime.controller.loop import Controller
    from planrun.store.locks import Lock
    from planrun.store.paths import Paths

    gc.freeze()
    gc.enable()
    speak_to("journal")
    try:
        Controller(Paths(Path(git_dir)), run_id, Lock(int(descriptor))).serve()
    except PlanrunError as error:
        sys.stderr.write(f"{error}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
