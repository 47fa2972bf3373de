"""Git outlives a controller that is killed, and may still be writing to a lane or a ref."""

import json
import os
import time

from planrun.errors import PlanrunError
from planrun.repo.git import TIMEOUT_S, is_planruns
from planrun.runtime.effect_context import EffectContext
from planrun.store.atomic_write import write_atomically
from planrun.workers.process import identity


def wait_for_earlier_gits(ctx: EffectContext) -> None:
    """Call it before an effect starts git. Then this controller's gits are the ones on record."""
    record, own = ctx.paths.run(ctx.run.origin.id) / "git-session.json", os.getsid(0)
    session = identity.session_of(json.loads(record.read_bytes())) if record.exists() else None
    if session == own:
        return
    gives_up_at = time.monotonic() + TIMEOUT_S
    while session and (pids := _gits_in(session)):
        if time.monotonic() > gives_up_at:
            raise PlanrunError(f"An earlier git still runs, as process {pids[0]}. End it.")
        ctx.say(f"waiting for an earlier git, process {pids[0]}")
        time.sleep(0.1)
    write_atomically(record, json.dumps(identity.identify(own)).encode())


def _gits_in(session: int) -> list[int]:
    """Not the daemons that they started, which stay."""
    import psutil

    running = psutil.process_iter(["cmdline"])
    ours = (each.pid for each in running if is_planruns(each.info["cmdline"] or []))
    return [pid for pid in ours if identity.is_in_session(pid, session)]
