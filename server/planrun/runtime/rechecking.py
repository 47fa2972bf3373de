"""Runs checks on a commit outside any run, in the calling process."""

from collections.abc import Iterator, Sequence

from planrun.config.checks import detect_checks
from planrun.engine import effects as fx
from planrun.engine.fold import Change
from planrun.engine.phases import Stage
from planrun.engine.state import Run
from planrun.engine.values import CheckResult
from planrun.engine.verdicts import describe_failure, plan_checks
from planrun.errors import PlanrunError
from planrun.repo.lane import remove
from planrun.runtime.checking import run_check
from planrun.runtime.job import Job, ProcessLost
from planrun.runtime.lane_site import LaneSite
from planrun.runtime.lanes import LanePool
from planrun.runtime.provisioning import set_up
from planrun.store.locks import Lock
from planrun.store.places import Places
from planrun.workers.supervised import processes_in


def recheck(
    places: Places, run: Run, commit: str, own_checks: Sequence[str]
) -> Iterator[CheckResult]:
    """`run` exists in memory only, and gives the settings and the plan's checks.

    Its id is always the same, so the next call takes over the lane of one that was killed.
    """
    run.stage = Stage.WORK
    Change(run, run.started_at).begin(fx.CheckHead(commit))
    with Lock.take(places.run(run.origin.id) / "lock"), LanePool(places, run) as lanes:
        job = Job(run, run.last_op, places, lanes, tell=lambda _: None)
        try:
            _stop_all(job)
            for old in job.folder.iterdir():
                remove(old)
            lane = LaneSite(job)
            lane.show(commit, keep_outputs=False)
            if failed := set_up(lane, commit):
                raise PlanrunError(f"{describe_failure(failed)}\n{failed.output}")
            shared = plan_checks(run, detect_checks(lane.path))
            for command in dict.fromkeys((*shared, *own_checks)):
                yield run_check(lane, command, commit, "plan" if command in shared else "task")
        except ProcessLost:
            lanes.quarantine(job.op)
            raise PlanrunError("A check's supervisor was killed. Verify again.") from None
        finally:
            _stop_all(job)
            run.ops.clear()
            lanes.release_ended(run)


def _stop_all(job: Job) -> None:
    for process in processes_in(job.folder):
        try:
            if not process.revoke_unless_begun():
                job.wait_for(process, meanwhile=process.stop)
        except ProcessLost:
            job.lanes.quarantine(job.op)
