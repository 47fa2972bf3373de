"""One attempt: a worker runs, and whatever it made is saved under a ref."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace

from planrun.config.layers import PROJECT_FILE
from planrun.engine import effects as fx
from planrun.engine.state import TaskRun
from planrun.engine.values import Block, Finding, Report, SavedWork
from planrun.engine.verdicts import describe_failure
from planrun.errors import PlanrunError
from planrun.repo import landing, worktree
from planrun.runtime import agent_turn, briefing, packages
from planrun.runtime.casting import agent_for
from planrun.runtime.job import OUTPUT_SHOWN_BYTES, Job
from planrun.runtime.lane_site import LaneSite
from planrun.runtime.provisioning import set_up
from planrun.runtime.saving import rebase, save_work
from planrun.runtime.sites import CheckoutSite, Site
from planrun.store.files import write_atomically
from planrun.store.locks import Lock
from planrun.workers.supervised import Supervised, processes_in

_WORKER = "worker"


@dataclass(frozen=True, slots=True)
class Start:
    """How things stood before the worker ran. It is written down for the next controller."""

    base: str
    conflicts: Sequence[str] = ()
    theirs: Mapping[str, str] = field(default_factory=dict)
    """The digest of each file that the user had changed in the checkout."""
    packages: str | None = None


def work(job: Job, effect: fx.Work) -> fx.Outcome:
    task = job.run.tasks[effect.task]
    process = job.take_over(_WORKER)
    if process is None and job.wish != "go":
        return fx.Stopped()
    if not job.run.in_checkout(task):
        return _attempt(LaneSite(job), task, effect, process)
    lock = Lock.try_take(job.places.checkout_lock(job.checkout.root))
    if lock is None and process is None:
        reason = f"Another run has a task at work in {job.checkout.root}. Retry when it is done."
        return fx.Blocked(Block("trouble", reason))
    with lock or nullcontext():
        return _attempt(CheckoutSite(job), task, effect, process)


def _attempt(site: Site, task: TaskRun, effect: fx.Work, process: Supervised | None) -> fx.Outcome:
    job, record = site.job, site.job.folder / "start.json"
    if process is None:
        entered = (
            _enter_lane(site, task, effect)
            if isinstance(site, LaneSite)
            else _enter_checkout(site, task)
        )
        if isinstance(entered, fx.Blocked):
            return entered
        write_atomically(record, json.dumps(asdict(entered)).encode())
    start = Start(**json.loads(record.read_text()))
    if fresh := start.conflicts[len(task.work.conflicts) :] if task.work else ():
        told = f"{task.failure} Your changes now conflict with newer work in {', '.join(fresh)}."
        task = replace(task, failure=told.strip())
    ending = _run_worker(job, site, task, process)

    saved, problem = _save(site, task, start)
    if problem and ending.status == "ended":
        ending = replace(ending, status="failed", reason=problem)
    if ending.status == "stopped" and task.spec.kind == "shell" and job.wish == "go":
        return fx.Lost("Something other than planrun stopped it.", str(site.path), True, saved.ref)
    report = _with_mixed_files(ending.report, start.theirs, site.digests(start.theirs))
    return fx.Worked(ending.status, saved, report, ending.reason, ending.detail, ending.block)


def _with_mixed_files(
    report: Report | None, before: Mapping[str, str], after: Mapping[str, str]
) -> Report | None:
    problem = (
        "it changed during the task, but had uncommitted changes of yours, so no commit has it"
    )
    mixed = [Finding("minor", problem, path) for path in before if before[path] != after[path]]
    if not mixed:
        return report
    return replace(report or Report(), findings=(*(report.findings if report else ()), *mixed))


def _run_worker(
    job: Job, site: Site, task: TaskRun, process: Supervised | None
) -> agent_turn.Ending:
    spec = task.spec
    if spec.shell is None:
        own, cast = None if task.tests else spec, job.run.ops[job.op].cast
        agent = agent_for(job.settings, task.role, own, spec, cast)
        prompt = "" if process else briefing.prompt_for(site, task)
        return agent_turn.take(site, agent, prompt, _WORKER, process)
    job.say(spec.shell)
    process = process or job.launch(_WORKER, site.shell(spec.shell, job.timeout_s))
    ended = job.wait_for(process, freezable=True)
    status: agent_turn.Status = "ended" if ended.ok else "failed"
    return agent_turn.Ending(
        "stopped" if ended.reason == "stopped" else status,
        reason=f"The command {ended}.",
        detail=process.tail("output.log", OUTPUT_SHOWN_BYTES),
    )


def _enter_lane(lane: LaneSite, task: TaskRun, effect: fx.Work) -> Start | fx.Blocked:
    """An agent finds its earlier work there, uncommitted. A command always starts afresh."""
    by_agent = task.spec.kind == "agent"
    onto, earlier = effect.onto, task.work if by_agent else None
    if earlier and earlier.parent != onto:
        earlier = rebase(lane, task, earlier, onto)
    commit = earlier.commit if earlier else onto
    lane.show(commit)
    lane.gather_outputs(task)
    # If the task's own changes broke the setup, its worker is the one to mend that.
    if (failed := set_up(lane, commit)) and not earlier:
        return fx.Blocked(Block("trouble", describe_failure(failed), failed.output))
    if earlier:
        lane.tree.uncommit(onto)
    installed = packages.fingerprint(lane.git) if by_agent else None
    return Start(onto, earlier.conflicts if earlier else (), packages=installed)


def _enter_checkout(site: Site, task: TaskRun) -> Start:
    job, origin = site.job, site.job.run.origin
    landing.require_branch(job.checkout, origin.base_branch)
    if task.work:
        return Start(task.work.base, task.work.conflicts, site.digests(task.work.theirs))
    theirs = [path for path in worktree.dirty_paths(job.git) if path != origin.plan]
    if origin.in_place and (unclean := [path for path in theirs if path != PROJECT_FILE]):
        raise PlanrunError(
            f"An in-place task needs a clean tree, and {origin.checkout} has changes to "
            f"{', '.join(unclean[:8])}. Commit or remove them, then retry."
        )
    return Start(job.git("rev-parse", "HEAD"), theirs=site.digests(theirs))


def _save(site: Site, task: TaskRun, start: Start) -> tuple[SavedWork, str | None]:
    base = start.base
    like = SavedWork(base, base, "", base, tuple(start.conflicts), tuple(start.theirs))
    saved, contents = save_work(site, task, like)
    repositories, problem = contents.repositories, None
    if repositories:
        problem = f"It left a nested repository, which no commit can hold: {repositories[0]}"
    if isinstance(site, LaneSite):
        if shelved := site.tree.shelve_submodule_changes():
            problem = (
                f"It changed the submodule {shelved[0]}, which no commit here can hold. "
                f"The changes are in that submodule's stash, in {site.path}."
            )
        untracked = site.show_saved(saved.commit, contents.found)
        # What an agent put in ignored paths is not in the commit, so no check may lean on it.
        builder = task if task.spec.shell and not repositories else None
        site.sweep(untracked, aside=True, builder=builder)
        if start.packages:
            site.drop_packages_unless(start.packages)
        site.vouch()
    return saved, problem


def may_have_run(job: Job) -> bool:
    return any(process.pid is not None for process in _workers(job))


def has_exited(job: Job) -> bool:
    return all(process.exit or process.pid is None for process in _workers(job))


def _workers(job: Job) -> list[Supervised]:
    folder = job.places.op(job.run.origin.id, job.op)
    return [process for process in processes_in(folder) if process.folder.name.endswith(_WORKER)]


def give_up(job: Job, reason: str, *, proven_gone: bool) -> fx.Lost:
    """Keeps what the lane holds, for the user to look at. None of it will be accepted."""
    lane, task, ref = job.lanes.leased_to(job.op), job.task, None
    where = str(lane.folder) if lane else job.run.origin.checkout
    with suppress(Exception):
        Job.stop_processes(job.folder)
        if task and isinstance(job.effect, fx.Work) and may_have_run(job):
            site = LaneSite(job) if lane else CheckoutSite(job)
            base = job.effect.onto
            ref = save_work(site, task, SavedWork(base, base, "", base))[0].ref
    with suppress(OSError):
        job.lanes.quarantine(job.op)
    fate = "" if proven_gone else f" What it started may still be running in {where}."
    return fx.Lost(f"{reason}{fate}", where, proven_gone, ref)
