"""One attempt: a worker runs, and whatever it made is saved under a ref."""

import json
from contextlib import suppress
from dataclasses import asdict, replace

import msgspec

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import SavedWork
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import TaskRun
from planrun.repo import history, trees
from planrun.repo.files import digests
from planrun.runtime.agents import turn
from planrun.runtime.agents.prompt_facts import facts_for
from planrun.runtime.agents.selection import agent_for
from planrun.runtime.causes.find import cause_of
from planrun.runtime.checkout_paths import point_at_lane
from planrun.runtime.documents.gather import gather_documents
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.effects import team_plan
from planrun.runtime.sandbox import siblings
from planrun.runtime.selection.keeping import name_files
from planrun.runtime.selection.rules import Selection
from planrun.runtime.workdirs import choose
from planrun.runtime.workdirs.base import AttemptStart, Workdir
from planrun.runtime.workdirs.checkout import CheckoutWorkdir
from planrun.runtime.workdirs.lane import LaneWorkdir
from planrun.store.atomic_write import write_atomically
from planrun.workers.agents import prompts
from planrun.workers.process.handle import Supervised, processes_in, stop_processes

_START = "start.json"


def work(ctx: EffectContext, effect: fx.Work) -> fx.Outcome:
    task = ctx.run.tasks[effect.task]
    process = ctx.take_over("worker")
    if process is None and ctx.wish != "go":
        return fx.Stopped()
    workdir = choose.for_task(ctx, task)
    with workdir.sole_writer(resuming=process is not None):
        return _attempt(workdir, task, effect, process)


def _attempt(
    workdir: Workdir, task: TaskRun, effect: fx.Work, process: Supervised | None
) -> fx.Outcome:
    ctx = workdir.ctx
    if process is None:
        entered = workdir.begin_attempt(task, effect.onto)
        if isinstance(entered, fx.Blocked):
            return entered
        write_atomically(ctx.folder / _START, json.dumps(asdict(entered)).encode())
    start = _start_of(ctx)
    if fresh := start.conflicts[len(task.work.conflicts) :] if task.work else ():
        told = f"{task.failure} Your changes now conflict with newer work in {', '.join(fresh)}."
        task = replace(task, failure=told.strip())
    ending = _run_worker(workdir, task, process)

    base = start.base
    like = SavedWork(base, base, "", base, tuple(start.conflicts), tuple(start.theirs))
    saved, found = workdir.save_work(task, like)
    # Tidying up takes the evidence away, so after a crash the first look is the one that counts.
    if not (first_look := ctx.folder / "end.json").exists():
        seen = (saved, workdir.objection(start, saved) or _leak(found))
        write_atomically(first_look, json.dumps(msgspec.to_builtins(seen)).encode())
    saved, problem = msgspec.convert(json.loads(first_look.read_text()), tuple[SavedWork, str])
    workdir.end_attempt(task, start, found, saved.commit)
    if problem and ending.status == "ended":
        ending = ending._replace(status="failed", reason=problem)
    if ending.status == "stopped" and task.spec.kind == "shell" and ctx.wish == "go":
        reason = "Something other than planrun stopped it."
        return fx.Lost(reason, str(workdir.path), True, saved.ref)
    now = digests(workdir.path, start.theirs)
    saved = replace(saved, mixed=tuple(path for path in now if now[path] != start.theirs[path]))
    return fx.Worked(
        ending.status, saved, ending.report, ending.reason, ending.detail, ending.block
    )


def _start_of(ctx: EffectContext) -> AttemptStart:
    return AttemptStart(**json.loads((ctx.folder / _START).read_text()))


def _leak(found: Selection) -> str:
    """A new file can be left out. Without its changes to a tracked one, the work is not whole."""
    if not found.leaks:
        return ""
    return (
        f"Its changes to {found.leaks[0]} cannot be committed: {found.left_out[found.leaks[0]]}. "
        "Keep the secret out of the file. A made-up one needs `EXAMPLE` or `xxxxxxxx` in it, "
        "unless it is in a test file that the task's `files:` names."
    )


def _run_worker(workdir: Workdir, task: TaskRun, process: Supervised | None) -> turn.Ending:
    ctx, spec = workdir.ctx, task.spec
    if spec.shell is None:
        own, override = None if task.tests else spec, ctx.run.effects[ctx.effect_id].override
        agent = agent_for(ctx.settings, task.role, own, spec, override)
        prompt = prompts.Prompt("", "", {}) if process else _prompt_for(workdir, task)
        if not ctx.run.in_checkout(task):
            # Plans name files by their absolute paths, and an agent would write there.
            rest = point_at_lane(prompt.rest, ctx.run.origin, workdir.path, shell=False)
            prompt = prompt._replace(rest=rest)
        return turn.take(workdir, agent, prompt, "worker", process)
    ctx.say(spec.shell)
    if process is None:
        gather_documents(workdir, for_agent=False)
        if workdir.lane:
            siblings.link(workdir.path, None)
    process = process or ctx.launch("worker", workdir.shell(spec.shell, ctx.timeout_s))
    ended = ctx.wait_for(process, freezable=True)
    status: turn.Status = "ended" if ended.ok else "failed"
    status = "stopped" if ended.reason == "stopped" else status
    reason = f"The command {ended}."
    if status == "failed":
        cause = cause_of(ctx, workdir.path, workdir.environment(), spec.shell, process.output)
        reason = f"{reason} {cause}".rstrip()
    return turn.Ending(status, reason=reason, detail=process.output)


def may_have_run(ctx: EffectContext) -> bool:
    """Whether this effect has ever started its worker."""
    return any(process.pid is not None for process in _workers(ctx))


def has_exited(ctx: EffectContext) -> bool:
    return all(process.exit or process.pid is None for process in _workers(ctx))


def _workers(ctx: EffectContext) -> list[Supervised]:
    folder = ctx.paths.effect_folder(ctx.run.origin.id, ctx.effect_id)
    return [process for process in processes_in(folder) if process.label == "worker"]


def give_up(ctx: EffectContext, reason: str, *, proven_gone: bool) -> fx.Lost:
    """Saves what a lost worker left, never to be accepted, and quarantines its lane."""
    lane, task, ref = ctx.lanes.leased_to(ctx.effect_id), ctx.task, None
    where = str(lane.folder) if lane else ctx.run.origin.checkout
    with suppress(Exception):
        stop_processes(ctx.folder)
        if task and isinstance(ctx.effect, fx.Work) and may_have_run(ctx):
            workdir = LaneWorkdir(ctx) if lane else CheckoutWorkdir(ctx)
            base, theirs = ctx.effect.onto, tuple(_start_of(ctx).theirs)
            saved, found = workdir.save_work(task, SavedWork(base, base, "", base, theirs=theirs))
            ref, left = saved.ref, trees.changes(ctx.git, saved.parent, saved.commit)
            if lane:
                name_files(ctx, "left-out", found.left_out, str(workdir.path))
            elif left:
                reason += f" It left changes to {', '.join(change.path for change in left[:20])}."
    with suppress(OSError):
        ctx.lanes.quarantine(ctx.effect_id)
    fate = "" if proven_gone else f" What it started may still be running in {where}."
    return fx.Lost(f"{reason}{fate}", where, proven_gone, ref)


def _prompt_for(workdir: Workdir, task: TaskRun) -> prompts.Prompt:
    """What the worker is told, by its role and the kind of run."""
    ctx, run = workdir.ctx, workdir.ctx.run
    role_text = ctx.settings.role(task.role).prompt
    prompt_kind = kind_of(run).prompt_kind(task)
    if prompt_kind == "turn":
        return prompts.turn_prompt(run, task, role_text, facts_for(workdir))
    if prompt_kind == "planning":
        return prompts.planning_prompt(run, task, role_text, *team_plan.take_stock(ctx, task))
    if task.role == "reviewer":
        base, commit = run.origin.review_from or run.since, workdir.git("rev-parse", "HEAD")
        diff = history.patch(ctx.git, base, commit, without=[run.origin.plan])
        subject = {"commit": commit, "base": base, "diff": diff}
        return prompts.reviewing_task_prompt(run, task, role_text, subject, facts_for(workdir))
    return prompts.task_prompt(run, task, role_text, facts_for(workdir))
