"""Runs the checks of a plan's ticked tasks again, outside any run, and keeps the results."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from planrun.config.layers import load_settings
from planrun.engine.messages.values import CheckResult
from planrun.engine.rules.verdicts import describe_failure, plan_checks
from planrun.errors import PlanrunError
from planrun.plan.model import Plan, Task
from planrun.repo.plan_location import name_in
from planrun.runtime.checks import recent_passes
from planrun.runtime.checks.judge import run_check, run_stated_check
from planrun.runtime.lane_without_run import lane_without_run
from planrun.runtime.runs.repository import Repository
from planrun.store.atomic_write import write_atomically
from planrun.workers.process.terminal import drawn


def run_checks(
    repository: Repository,
    path: Path,
    plan: Plan,
    done: Sequence[Task],
    commit: str,
    stated: Iterable[str],
) -> Iterator[CheckResult]:
    """Runs the plan's checks, those of the tasks that are `done` and the `stated` ones."""
    settings = load_settings(repository.root, plan.settings)
    run_id = repository.paths.tick_checks(path).parent.name
    name = name_in(repository.root, path)
    own_checks = [command for task in done for command in task.spec.explicit_checks]
    with lane_without_run(repository, run_id, commit, settings, plan, plan_path=name) as lane:
        if failed := lane.prepare(commit, keep_outputs=False):
            raise PlanrunError(f"{describe_failure(failed)}\n{drawn(failed.output)}")
        shared = plan_checks(lane.ctx.run, lane.detect().tests)
        for command in dict.fromkeys((*shared, *own_checks)):
            record = run_check(lane, command, commit, "plan" if command in shared else "task")
            if command in shared:
                recent_passes.remember(lane.ctx, commit, record)
            yield record.result
        for command in dict.fromkeys(stated):
            if command not in (*shared, *own_checks):
                yield run_stated_check(lane, command, commit).result


def keep_results(repository: Repository, path: Path, results: str) -> None:
    write_atomically(repository.paths.tick_checks(path), results.encode())
