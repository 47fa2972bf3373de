"""Runs the checks of a plan's ticked tasks again, outside any run, and keeps the results."""

import time
from collections.abc import Iterator
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from planrun.config.layers import load_settings
from planrun.engine.messages import effects as fx
from planrun.engine.messages.events import RunStarted
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import CheckResult, Origin
from planrun.engine.rules.verdicts import describe_failure, plan_checks
from planrun.engine.state.apply import Change, new_run
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.repo.files import remove
from planrun.runtime import stored_settings
from planrun.runtime.checks.judge import run_check
from planrun.runtime.effect_context import EffectContext, ProcessLost
from planrun.runtime.lane_pool import LanePool
from planrun.runtime.policy import policy_for
from planrun.runtime.runs.repository import Repository
from planrun.runtime.workdirs.lane import LaneWorkdir
from planrun.store.atomic_write import write_atomically
from planrun.store.locks import Lock
from planrun.workers.process.handle import processes_in
from planrun.workers.process.terminal import drawn


def run_checks(
    repository: Repository, path: Path, plan: Plan, commit: str
) -> Iterator[CheckResult]:
    """Runs the plan's checks and its ticked tasks' own, on `commit`, in a lane.

    They belong to a run that exists in memory only. Its id is always the same, so the next call
    takes over the lane of one that was killed.
    """
    paths, root = repository.paths, str(repository.root)
    settings = load_settings(repository.root, plan.settings)
    run_id = results_file(repository, path).parent.name
    origin = Origin(run_id, root, root, path.relative_to(root).as_posix(), "", "", "", "")
    started = RunStarted(origin, policy_for(settings, plan), stored_settings.dump(settings))
    own_checks = [command for task in plan.tasks if task.done for command in task.spec.checks]
    run = new_run(started, time.time())
    run.stage = Stage.WORK
    Change(run, run.started_at).begin(fx.CheckHead(commit))
    with Lock.take(paths.run(run_id) / "lock"), closing(LanePool(paths, run)) as lanes:
        ctx = EffectContext(run, run.last_effect_id, paths, lanes, tell=lambda _: None)
        try:
            _stop_all(ctx)
            for old in (*ctx.folder.iterdir(), paths.run(run_id) / "checks"):
                remove(old)
            lane = LaneWorkdir(ctx)
            if failed := lane.prepare(commit, keep_outputs=False):
                raise PlanrunError(f"{describe_failure(failed)}\n{drawn(failed.output)}")
            shared = plan_checks(run, lane.detect().tests)
            for command in dict.fromkeys((*shared, *own_checks)):
                yield run_check(
                    lane, command, commit, "plan" if command in shared else "task"
                ).result
        except ProcessLost:
            lanes.quarantine(ctx.effect_id)
            raise PlanrunError("A check's supervisor was killed. Verify again.") from None
        finally:
            _stop_all(ctx)
            run.effects.clear()
            lanes.release_ended(run)


def keep_results(repository: Repository, path: Path, results: str) -> None:
    write_atomically(results_file(repository, path), results.encode())


def results_file(repository: Repository, path: Path) -> Path:
    name = sha256(bytes(path)).hexdigest()[:10]
    return repository.paths.run(f"verify-{name}") / "standings.json"


def _stop_all(ctx: EffectContext) -> None:
    for process in processes_in(ctx.folder):
        try:
            if not process.revoke_unless_begun():
                ctx.wait_for(process, meanwhile=process.stop)
        except ProcessLost:
            ctx.lanes.quarantine(ctx.effect_id)
