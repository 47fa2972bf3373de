"""Lends a lane to commands that belong to no run, as those of `verify` and `doctor` do."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from planrun.config.settings import Settings
from planrun.engine.messages import effects as fx
from planrun.engine.messages.events import RunStarted
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import Origin
from planrun.engine.state.apply import Change, new_run
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.repo.files import remove
from planrun.runtime import stored_settings
from planrun.runtime.effect_context import EffectContext, ProcessLost
from planrun.runtime.lanes.lane_pool import LanePool
from planrun.runtime.policy import policy_for
from planrun.runtime.runs.repository import Repository
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.runtime.workdirs.lane import LaneWorkdir
from planrun.store.locks import Lock
from planrun.workers.process.handle import processes_in


@contextmanager
def lane_without_run(
    repository: Repository,
    run_id: str,
    commit: str,
    settings: Settings,
    plan: Plan,
    *,
    plan_path: str = "",
    stage: Stage = Stage.WORK,
    context: type[EffectContext] = EffectContext,
) -> Iterator[LaneWorkdir]:
    """The lane is not prepared yet. Its run exists in memory only.

    With the same `run_id`, the next call takes over the lane of one that was killed.
    """
    paths, root = repository.paths, str(repository.root)
    origin = Origin(run_id, root, root, plan_path, "", "", "", "")
    started = RunStarted(origin, policy_for(settings, plan), stored_settings.dump(settings))
    run = new_run(started, time.time())
    run.stage = stage
    Change(run, run.started_at).begin(fx.CheckHead(commit))
    with Lock.take(paths.run(run_id) / "lock"), closing(LanePool(paths, run)) as lanes:
        ctx = context(run, run.last_effect_id, paths, lanes, tell=lambda _: None)
        try:
            stop_all(ctx)
            for old in (*ctx.folder.iterdir(), paths.run(run_id) / "checks"):
                remove(old)
            # The list of ignored files is where the masks find the user's files of secrets.
            remove(paths.ignored_list(run_id))
            ignored_at_start(ctx)
            yield LaneWorkdir(ctx)
        except ProcessLost:
            lanes.quarantine(ctx.effect_id)
            raise PlanrunError("A check's supervisor was killed. Try again.") from None
        finally:
            stop_all(ctx)
            run.effects.clear()
            lanes.release_ended(run)
            lanes.delete_decrypted(run)


def stop_all(ctx: EffectContext) -> None:
    for process in processes_in(ctx.folder):
        try:
            if not process.revoke_unless_begun():
                ctx.wait_for(process, meanwhile=process.stop)
        except ProcessLost:
            ctx.lanes.quarantine(ctx.effect_id)
