"""The controller's process. Its arguments are the git folder, the run and a lock descriptor."""

import os
import sys

from planrun.loading import lasting_imports


def main(arguments: list[str]) -> None:
    # Editors end their whole process tree when they close, so the controller must leave it.
    if pid := os.fork():
        os.write(1, str(pid).encode())
        os._exit(0)
    os.dup2(2, 1)

    with lasting_imports():
        from planrun.workers.process.spawning import warm_up

        # It starts while the rest of this loads.
        warm_up()

        from pathlib import Path

        from planrun.errors import PlanrunError
        from planrun.runtime.controller.loop import Controller
        from planrun.store.locks import Lock
        from planrun.store.paths import Paths

    git_dir, run_id, descriptor = arguments
    os.set_inheritable(int(descriptor), False)
    try:
        Controller(Paths(Path(git_dir)), run_id, Lock(int(descriptor))).serve()
    except PlanrunError as error:
        sys.stderr.write(f"{error}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
