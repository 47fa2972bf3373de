"""Notices that somebody has merged a complete run. No controller is there to see that."""

import os
from contextlib import suppress

from planrun.engine.messages.requests import Arrived
from planrun.errors import PlanrunError
from planrun.repo.queries import commit_named
from planrun.repo.remotes import last_fetched
from planrun.runtime.joining.arrival import arrival
from planrun.runtime.opened.folder import opened_folders
from planrun.runtime.runs.repository import RunHandle
from planrun.store.paths import owner_id


def awaits_arrival(handle: RunHandle) -> bool:
    return handle.state.completed and not handle.state.is_landed


def notice_arrival(handle: RunHandle) -> None:
    """Records it, if so. It reads only what has been fetched, and starts no work."""
    run, root = handle.state, handle.repository.root
    if not awaits_arrival(handle) or "PLANRUN_RUN" in os.environ or run.origin.owner != owner_id():
        return

    def found_in(tip: str | None) -> str | None:
        found = arrival(run, run.head, tip) if tip else None
        return found if tip and found and not _has_more_than(handle, tip) else None

    branch = run.origin.base_branch
    with suppress(PlanrunError):
        if found := found_in(commit_named(root, f"refs/heads/{branch}")):
            # A landing that moved the branch and was then held has more to do in the checkout.
            if not (found == run.head and run.held_for_landing and not run.by_request):
                _record(handle, Arrived(run.head, found))
        elif (
            run.push
            and run.merged_upstream != run.head
            and (found := found_in(last_fetched(root, branch)))
        ):
            _record(handle, Arrived(run.head, found, only_upstream=True))


def _record(handle: RunHandle, arrived: Arrived) -> None:
    # Slow to load, and `status` seldom gets here.
    from planrun.service.runs import send

    send.send(handle, arrived)


def _has_more_than(handle: RunHandle, tip: str) -> bool:
    """Whether the user has made commits for the run that `tip` lacks. A landing takes them in."""
    from planrun.runtime.run_branch import takes_in_commits

    run, folder = handle.state, opened_folders(handle).get(None)
    if folder and (made := folder.commits()) and made[1] not in dict(run.included):
        return True
    own = commit_named(handle.repository.root, f"refs/heads/{run.origin.branch}")
    return bool(own and takes_in_commits(run) and not arrival(run, own, tip))
