"""One attempt: a worker runs, and whatever it made is saved under a ref."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace

from planrun.config.layers import PROJECT_FILE
from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block, Finding, Report, SavedWork
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.repo import fast_forward, snapshot
from planrun.runtime.agents import turn
from planrun.runtime.agents.selection import agent_for
from planrun.runtime.candidate.save_work import rebase, save_work
from planrun.runtime.effect_context import OUTPUT_SHOWN_BYTES, EffectContext
from planrun.runtime.effects import work_prompt
from planrun.runtime.workdirs import packages
from planrun.runtime.workdirs.base import CheckoutWorkdir, Workdir
from planrun.runtime.workdirs.lane import LaneWorkdir
from planrun.runtime.workdirs.setup import set_up
from planrun.store.atomic_write import write_atomically
from planrun.store.locks import Lock
from planrun.workers.process.handle import Supervised, processes_in

_WORKER = "worker"


@dataclass(frozen=True, slots=True)
class Start:
    """How things stood before the worker ran. It is written down for the next controller."""

    base: str
    conflicts: Sequence[str] = ()
    theirs: Mapping[str, str] = field(default_factory=dict)
    """The digest of each file that the user had changed in the checkout."""
    packages: str | None = None


def work(ctx: EffectContext, effect: fx.Work) -> fx.Outcome:
    task = ctx.run.tasks[effect.task]
    process = ctx.take_over(_WORKER)
    if process is None and ctx.wish != "go":
        return fx.Stopped()
    if not ctx.run.in_checkout(task):
        return _attempt(LaneWorkdir(ctx), task, effect, process)
    lock = Lock.try_take(ctx.paths.checkout_lock(ctx.checkout.root))
    if lock is None and process is None:
        reason = f"Another run has a task at work in {ctx.checkout.root}. Retry when it is done."
        return fx.Blocked(Block("trouble", reason))
    with lock or nullcontext():
        return _attempt(CheckoutWorkdir(ctx), task, effect, process)


def _attempt(
    workdir: Workdir, task: TaskRun, effect: fx.Work, process: Supervised | None
) -> fx.Outcome:
    ctx, record = workdir.ctx, workdir.ctx.folder / "start.json"
    if process is None:
        entered = (
            _enter_lane(workdir, task, effect)
            if isinstance(workdir, LaneWorkdir)
            else _enter_checkout(workdir, task)
        )
        if isinstance(entered, fx.Blocked):
            return entered
        write_atomically(record, json.dumps(asdict(entered)).encode())
    start = Start(**json.loads(record.read_text()))
    if fresh := start.conflicts[len(task.work.conflicts) :] if task.work else ():
        told = f"{task.failure} Your changes now conflict with newer work in {', '.join(fresh)}."
        task = replace(task, failure=told.strip())
    ending = _run_worker(ctx, workdir, task, process)

    saved, problem = _save(workdir, task, start)
    if problem and ending.status == "ended":
        ending = replace(ending, status="failed", reason=problem)
    if ending.status == "stopped" and task.spec.kind == "shell" and ctx.wish == "go":
        return fx.Lost(
            "Something other than planrun stopped it.", str(workdir.path), True, saved.ref
        )
    report = _with_mixed_files(ending.report, start.theirs, workdir.digests(start.theirs))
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
    ctx: EffectContext, workdir: Workdir, task: TaskRun, process: Supervised | None
) -> turn.Ending:
    spec = task.spec
    if spec.shell is None:
        own, override = None if task.tests else spec, ctx.run.effects[ctx.effect_id].override
        agent = agent_for(ctx.settings, task.role, own, spec, override)
        prompt = "" if process else work_prompt.prompt_for(workdir, task)
        return turn.take(workdir, agent, prompt, _WORKER, process)
    ctx.say(spec.shell)
    process = process or ctx.launch(_WORKER, workdir.shell(spec.shell, ctx.timeout_s))
    ended = ctx.wait_for(process, freezable=True)
    status: turn.Status = "ended" if ended.ok else "failed"
    return turn.Ending(
        "stopped" if ended.reason == "stopped" else status,
        reason=f"The command {ended}.",
        detail=process.tail("output.log", OUTPUT_SHOWN_BYTES),
    )


def _enter_lane(lane: LaneWorkdir, task: TaskRun, effect: fx.Work) -> Start | fx.Blocked:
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


def _enter_checkout(workdir: Workdir, task: TaskRun) -> Start:
    ctx, origin = workdir.ctx, workdir.ctx.run.origin
    fast_forward.require_branch(ctx.checkout, origin.base_branch)
    if task.work:
        return Start(task.work.base, task.work.conflicts, workdir.digests(task.work.theirs))
    theirs = [path for path in snapshot.dirty_paths(ctx.git) if path != origin.plan]
    if origin.in_place and (unclean := [path for path in theirs if path != PROJECT_FILE]):
        raise PlanrunError(
            f"An in-place task needs a clean tree, and {origin.checkout} has changes to "
            f"{', '.join(unclean[:8])}. Commit or remove them, then retry."
        )
    return Start(ctx.git("rev-parse", "HEAD"), theirs=workdir.digests(theirs))


def _save(workdir: Workdir, task: TaskRun, start: Start) -> tuple[SavedWork, str | None]:
    base = start.base
    like = SavedWork(base, base, "", base, tuple(start.conflicts), tuple(start.theirs))
    saved, contents = save_work(workdir, task, like)
    repositories, problem = contents.repositories, None
    if repositories:
        problem = f"It left a nested repository, which no commit can hold: {repositories[0]}"
    if isinstance(workdir, LaneWorkdir):
        if shelved := workdir.tree.shelve_submodule_changes():
            problem = (
                f"It changed the submodule {shelved[0]}, which no commit here can hold. "
                f"The changes are in that submodule's stash, in {workdir.path}."
            )
        untracked = workdir.show_saved(saved.commit, contents.found)
        # What an agent put in ignored paths is not in the commit, so no check may lean on it.
        builder = task if task.spec.shell and not repositories else None
        workdir.sweep(untracked, aside=True, builder=builder)
        if start.packages:
            workdir.drop_packages_unless(start.packages)
        workdir.vouch()
    return saved, problem


def may_have_run(ctx: EffectContext) -> bool:
    return any(process.pid is not None for process in _workers(ctx))


def has_exited(ctx: EffectContext) -> bool:
    return all(process.exit or process.pid is None for process in _workers(ctx))


def _workers(ctx: EffectContext) -> list[Supervised]:
    folder = ctx.paths.effect_folder(ctx.run.origin.id, ctx.effect_id)
    return [process for process in processes_in(folder) if process.folder.name.endswith(_WORKER)]


def give_up(ctx: EffectContext, reason: str, *, proven_gone: bool) -> fx.Lost:
    """Keeps what the lane holds, for the user to look at. None of it will be accepted."""
    lane, task, ref = ctx.lanes.leased_to(ctx.effect_id), ctx.task, None
    where = str(lane.folder) if lane else ctx.run.origin.checkout
    with suppress(Exception):
        EffectContext.stop_processes(ctx.folder)
        if task and isinstance(ctx.effect, fx.Work) and may_have_run(ctx):
            workdir = LaneWorkdir(ctx) if lane else CheckoutWorkdir(ctx)
            base = ctx.effect.onto
            ref = save_work(workdir, task, SavedWork(base, base, "", base))[0].ref
    with suppress(OSError):
        ctx.lanes.quarantine(ctx.effect_id)
    fate = "" if proven_gone else f" What it started may still be running in {where}."
    return fx.Lost(f"{reason}{fate}", where, proven_gone, ref)
