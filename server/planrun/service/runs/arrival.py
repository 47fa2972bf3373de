"""Notices that somebody has merged a complete run. No controller is there to see that."""

import os
from contextlib import suppress

from planrun.engine.messages.requests import Arrived
from planrun.errors import PlanrunError
from planrun.repo.landing.arrival import landed_as
from planrun.repo.queries import commit_named
from planrun.repo.remotes import last_fetched
from planrun.runtime.runs.repository import RunHandle
from planrun.service.runs import send
from planrun.store.paths import owner_id


def awaits_arrival(handle: RunHandle) -> bool:
    return handle.state.completed and not handle.state.is_landed


def notice_arrival(handle: RunHandle) -> None:
    """Records it, if so. It reads only what has been fetched, and starts no work."""
    run, root = handle.state, handle.repository.root
    if not awaits_arrival(handle) or "PLANRUN_RUN" in os.environ or run.origin.owner != owner_id():
        return

    def found_in(tip: str | None) -> str | None:
        return landed_as(root, run.fork, run.head, tip, run.origin.plan) if tip else None

    branch = run.origin.base_branch
    with suppress(PlanrunError):
        if found := found_in(commit_named(root, f"refs/heads/{branch}")):
            # A landing that moved the branch and was then held has more to do in the checkout.
            if not (found == run.head and run.held_for_landing and not run.by_request):
                send.send(handle, Arrived(run.head, found))
        elif (
            run.push
            and run.merged_upstream != run.head
            and (found := found_in(last_fetched(root, branch)))
        ):
            send.send(handle, Arrived(run.head, found, only_upstream=True))
