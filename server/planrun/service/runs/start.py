"""Starts a plan's run, or continues the one that it has."""

from pathlib import Path

from msgspec import structs

from planrun.config.layers import load_settings
from planrun.errors import PlanrunError
from planrun.repo.checkout import require_ready
from planrun.repo.queries import head_contains
from planrun.runtime import stored_settings
from planrun.runtime.agents.selection import agent_for
from planrun.runtime.plan_file.read import require_no_errors
from planrun.runtime.runs.outside_plans import require_no_run_elsewhere
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.runtime.runs.start import AlreadyRunning, RunOptions, start_run
from planrun.runtime.runs.task_ids import picked_ids
from planrun.service.plans.lint import read_plan
from planrun.service.plans.reading import as_it_runs
from planrun.service.plans.workspace import repository_for
from planrun.service.runs import send
from planrun.service.runs.arrival import notice_arrival
from planrun.service.runs.ran_before import with_landed


def run_plan(path: Path, options: RunOptions, cwd: Path | None = None) -> RunHandle | None:
    """None when nothing is left to do. Bad input raises before anything is changed."""
    send.require_may_steer()
    path = path.resolve()
    plan = as_it_runs(read_plan(path), path)
    require_no_errors(plan, path)
    repository = repository_for(path, cwd)
    require_no_run_elsewhere(repository, path)
    if earlier := repository.unfinished(path):
        notice_arrival(earlier)
    try:
        return start_run(repository, path, with_landed(options, repository, path, plan))
    except AlreadyRunning as running:
        handle = running.handle
    load_settings(None, flags=options.flags)
    origin = handle.state.origin
    place = str(options.worktree.resolve()) if options.worktree else origin.checkout
    if place != origin.checkout or (options.in_place and not origin.in_place):
        raise PlanrunError(
            f"This plan's run {origin.id} works elsewhere. Continue it without that flag, "
            "or cancel it first."
        )
    picks = tuple(send.task_key(handle, name) for name in picked_ids(plan, options.task))
    send.send(handle, options.request(picks))
    return handle


def resume(handle: RunHandle, options: RunOptions, *, here: bool = False) -> None:
    """Unlike running the plan, this never widens a single task's run or begins a new one.

    `here` makes the branch that the checkout is on now the one that the run lands on.
    """
    run = handle.state
    load_settings(None, flags=options.flags)
    if override := options.next_attempt:
        agent_for(stored_settings.load(run.settings), "developer", None, override=override)
    branch = None
    if here:
        checkout = Repository.at(Path(run.origin.checkout)).checkout
        branch = require_ready(checkout)
        if not head_contains(checkout.root, run.footing):
            raise PlanrunError(
                f"{branch} lacks commits that the run builds on. "
                f"Merge {run.origin.base_branch} into it, or switch back."
            )
    send.send(handle, structs.replace(options.request(()), whole=False, branch=branch))
