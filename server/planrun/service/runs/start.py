"""Starts a plan's run, or continues the one that it has."""

import re
import secrets
import socket
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from planrun.config.layers import load_settings
from planrun.config.settings import Settings
from planrun.engine.commands.decide import decide
from planrun.engine.commands.plan_edits import revise
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.requests import Continue
from planrun.engine.messages.values import AgentOverride, Origin, Writing
from planrun.engine.rules.verdicts import red_on_purpose
from planrun.engine.scheduling import finish, reviews
from planrun.engine.state.apply import Change, new_run
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.plan.parse import parse
from planrun.repo import history, readiness
from planrun.repo.checkout import Checkout
from planrun.repo.git import Git
from planrun.runtime import controller_process
from planrun.runtime.agents.selection import agent_for, require_agents
from planrun.runtime.plan_file import watch, write_marks
from planrun.runtime.plan_file.read import read_text, require_no_errors, spec_folder, title_of
from planrun.service.plans.lookup import find_task_id, no_such_task
from planrun.service.repository import Repository, RunHandle
from planrun.service.runs import in_place, send
from planrun.store.locks import Lock
from planrun.store.paths import owner_id


@dataclass(frozen=True, slots=True)
class Options:
    task: str | None = None
    flags: ev.Settings = field(default_factory=dict)
    """Settings that win over all others."""
    interactive: bool = False
    """Whether somebody is there to answer the questions at the start."""
    allow_failing: bool = False
    include_changes: bool = False
    drop_checks: tuple[str, ...] = ()

    next_attempt: AgentOverride | None = None
    in_place: bool = False
    worktree: Path | None = None
    """Work in place, but in this other worktree of the repository."""
    goal: bool = False
    writing: Writing | None = None

    def request(self, picks: tuple[str, ...]) -> Continue:
        return Continue(
            whole=self.task is None,
            picks=picks,
            interactive=self.interactive,
            include_changes=self.include_changes,
            allow_failing=self.allow_failing,
            drop_checks=self.drop_checks,
            flags=self.flags,
            next_attempt=self.next_attempt,
        )


def run_plan(path: Path, options: Options) -> RunHandle | None:
    """None when nothing is left to do. Bad input raises before anything is changed."""
    send.require_may_steer()
    path = path.resolve()
    plan = parse(read_text(path)[0])
    require_no_errors(plan, path)
    repository = Repository.at(path)
    if (handle := repository.unfinished(path)) is None:
        known = repository.listed()
        if (draft := draft_run(repository, path, options)) is None:
            return None
        with Lock.take(repository.paths.start_lock):
            if (handle := repository.unfinished(path)) is None:
                if repository.listed() != known:
                    # Another run has begun, and may have landed, while this one was drafted.
                    draft = draft_run(repository, path, options)
                return _create(repository, path, *draft) if draft else None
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


def resume(handle: RunHandle, options: Options, *, here: bool = False) -> None:
    """Unlike running the plan, this never widens a single task's run or begins a new one.

    `here` makes the branch that the checkout is on now the one that the run lands on.
    """
    run = handle.state
    load_settings(None, flags=options.flags)
    if options.next_attempt:
        settings = Settings.model_validate(run.settings)
        agent_for(settings, "developer", None, override=options.next_attempt)
    branch = None
    if here:
        checkout = Repository.at(Path(run.origin.checkout)).checkout
        branch = readiness.require_ready(checkout)
        if not history.is_ancestor(Git(checkout.root), run.landed or run.base, "HEAD"):
            raise PlanrunError(
                f"{branch} lacks commits that the run builds on. "
                f"Merge {run.origin.base_branch} into it, or switch back."
            )
    send.send(handle, structs.replace(options.request(()), whole=False, branch=branch))


def _create(
    repository: Repository, path: Path, started: ev.RunStarted, change: Change
) -> RunHandle:
    started = structs.replace(started, origin=replace(started.origin, owner=owner_id()))
    run_id = started.origin.id
    lock = controller_process.try_control(repository.paths, run_id)
    assert lock is not None
    with lock:
        for listed in repository.listed(path)[: write_marks.RECENT_RUNS]:
            write_marks.to_disk(repository.journal, repository.run(listed.id).state)
        repository.journal.create(started, change)
        controller_process.hand_over(repository.paths, run_id, lock)
    return repository.run(run_id)


def draft_run(
    repository: Repository, path: Path, options: Options
) -> tuple[ev.RunStarted, Change] | None:
    """The run as it would begin, in memory only."""
    checkout, text = repository.checkout, read_text(path)[0]
    target = in_place.worktree_at(repository, options.worktree) if options.worktree else checkout
    base_branch = readiness.require_ready(target)
    if repository.has_journal:
        text = write_marks.as_it_will_be(repository.journal, path, text)
    plan = parse(text)
    require_no_errors(plan, path)
    settings = load_settings(checkout.root, plan.settings, options.flags)
    earlier = earlier_runs(repository, target, path)

    run_id, relative = secrets.token_hex(4), path.relative_to(checkout.root).as_posix()
    name = path.parent.name if spec_folder(checkout.root, relative) else path.stem
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "plan"
    origin = Origin(
        id=run_id,
        home=str(checkout.root),
        checkout=str(target.root),
        plan=relative,
        base_branch=base_branch,
        branch=f"planrun/{slug}-{run_id}",
        host=socket.gethostname(),
        owner="",
        in_place=options.in_place or options.worktree is not None,
        plan_ignored=readiness.is_ignored(checkout, relative),
        review_from=_unreviewed_since(earlier),
        red_at_start=options.goal or bool(earlier and red_on_purpose(earlier[0])),
        goal=options.goal,
        writing=options.writing,
    )
    policy = watch.policy_for(settings, plan)
    started = ev.RunStarted(origin, policy, watch.stored(settings), options.flags)
    change = Change(new_run(started, time.time()), time.time())
    revise(change, plan, title_of(plan, path), adopt=True)
    _carry_over(change, plan, earlier)
    decide(change, options.request(picked_ids(plan, options.task)), readiness.user_name(checkout))

    run = change.run
    open_tasks = [task for task in run.tasks.values() if run.wants(task) and not task.settled]
    require_agents(settings, (task.spec for task in (plan.tasks if options.goal else open_tasks)))
    if origin.in_place and open_tasks:
        in_place.require_sole_writer(repository, target, relative)
    review_owed = reviews.owed(run) and finish.completes_plan(run)
    return (started, change) if open_tasks or review_owed else None


def picked_ids(plan: Plan, name: str | None) -> tuple[str, ...]:
    """A task, or the required tasks of a group."""
    if name is None:
        return ()
    groups = {group.id: group.task_ids for group in plan.groups}
    ids = [*(task.id for task in plan.tasks), *groups]
    if (found := find_task_id(ids, name)) is None:
        raise no_such_task(ids, name)
    if found not in groups:
        return (found,)
    left_out = {task.id for task in plan.tasks if task.spec.optional or task.skip}
    return tuple(member for member in groups[found] if member not in left_out)


def earlier_runs(repository: Repository, target: Checkout, path: Path) -> list[Run]:
    """Those whose work is in the history that this run starts from, newest first."""
    git = Git(target.root)
    runs = (repository.run(listed.id).state for listed in repository.listed(path))
    return [run for run in runs if run.landed and history.is_ancestor(git, run.landed, "HEAD")]


def _unreviewed_since(earlier: list[Run]) -> str | None:
    if earlier and reviews.owed(earlier[0]):
        return earlier[0].origin.review_from or earlier[0].base
    return None


def done_without_a_box(earlier: list[Run]) -> set[str]:
    """The fingerprints of tasks whose state lives in the journal alone."""
    return {
        task.spec.fingerprint
        for run in earlier
        for task in run.tasks.values()
        if task.landed and not task.spec.steps
    }


def _carry_over(change: Change, plan: Plan, earlier: list[Run]) -> None:
    done = done_without_a_box(earlier)
    for task in plan.tasks:
        if task.spec.fingerprint in done and change.run.tasks[task.id].phase is Phase.PENDING:
            change.emit(ev.TaskMoved(task.id, Phase.TICKED))
