"""Counts a plan's tasks, and words the end of a run by them. Every display counts this way."""

from collections.abc import Iterable
from typing import NamedTuple

from planrun.service.view_types import RunView, TaskView

_REQUEST = {
    None: "",
    "pushed": "pushed",
    "open": "pull request open",
    "merged": "merged, not pulled",
}


class Tally(NamedTuple):
    accepted: int
    total: int
    skipped: int
    open: int
    """Those that are neither accepted, ticked nor skipped."""
    rolled_back: bool
    """Whether one of those is open because its work was taken back."""


def tally_of(tasks: Iterable[TaskView]) -> Tally:
    """Optional tasks that nobody has asked for count only where there is nothing else."""
    present = [task for task in tasks if task.state != "discarded"]
    counting = [task for task in present if not _is_unasked(task)] or present
    accepted = skipped = still_open = 0
    rolled_back = False
    for task in counting:
        if task.is_accepted:
            accepted += 1
        elif task.state == "skipped":
            skipped += not task.passed_over
        elif not task.passed_over:
            still_open += 1
            rolled_back |= task.rolled_back
    return Tally(accepted, len(counting), skipped, still_open, rolled_back)


def _is_unasked(task: TaskView) -> bool:
    return task.optional and task.state == "pending" and not (task.key and task.wanted)


def counted(run: RunView, tasks: Iterable[TaskView]) -> RunView:
    """The run with the counts of `tasks`. It is called completed only if none of them is open."""
    tally = tally_of(tasks)
    run = run._replace(accepted=tally.accepted, total=tally.total)
    if run.state not in ("completed", "completed_with_findings"):
        return run
    if tally.open:
        words = [
            "rolled back" if tally.rolled_back else "",
            f"{tally.open} {'task' if tally.open == 1 else 'tasks'} open",
            "with findings" if run.has_findings else "",
        ]
    else:
        words = ["completed with findings" if run.has_findings else "completed"]
    words += [f"{tally.skipped} skipped" if tally.skipped else ""]
    words += [_REQUEST[run.request] if run.finished else "not landed"]
    label = ", ".join(filter(None, words))
    if not run.finished:
        return run._replace(label=label)
    return run._replace(label=label, tone="idle" if tally.open else "done")
