"""What `doctor` says of notifications. It sends none, and shows no URL or argument."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from planrun.config.settings import NotifySettings
from planrun.errors import PlanrunError
from planrun.runtime.notifications.destinations import Destination, destinations_of
from planrun.runtime.notifications.ledger import Ledger
from planrun.runtime.runs.repository import Repository
from planrun.service.plans.lookup import RECENT_S


def examine(
    settings: NotifySettings, repository: Repository | None
) -> Iterator[tuple[Literal["ok", "note", "problem"], str]]:
    for destination in destinations_of(settings):
        name = f"Notifications, {destination.name}"
        if obstacle := destination.obstacle():
            yield "problem", f"{name}: {obstacle}"
        elif repository and (failure := _last_failure(destination, repository)):
            yield "note", f"{name}: {failure}"
        else:
            yield "ok", f"{name}: set up."


def _last_failure(destination: Destination, repository: Repository) -> str:
    """Empty unless its newest send, of all recent runs, went wrong."""
    sends = []
    with suppress(PlanrunError):
        for run in repository.listed(since=time.time() - RECENT_S):
            if entry := Ledger(repository.paths, run.id).newest(destination.id):
                sends.append((entry.at, run.id, entry.problem))
    _, run_id, problem = max(sends, default=(0, "", ""))
    return f"the last send failed, in run {run_id}. {problem}" if problem else ""
