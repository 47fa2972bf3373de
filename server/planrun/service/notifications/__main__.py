"""The notifier: `python -m planrun.service.notifications CHECKOUT RUN LOCK_DESCRIPTOR`."""

import os
import sys
from pathlib import Path


def main(home: str, run_id: str, descriptor: str) -> None:
    # It must outlive a kill of the controller's process tree, in order to tell of that.
    if os.fork():
        os._exit(0)
    os.set_inheritable(int(descriptor), False)

    from planrun.errors import PlanrunError
    from planrun.runtime.runs.repository import Repository
    from planrun.service.notifications.notifier import serve
    from planrun.store.locks import Lock

    try:
        serve(Repository.at(Path(home)).run(run_id), Lock(int(descriptor)))
    except (PlanrunError, OSError) as error:
        sys.stderr.write(f"{error}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
