"""Starts a plan's run, or continues the one that it has."""

import re
import secrets
import socket
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from planrun.config.layers import load_settings
from planrun.engine import events as ev
from planrun.engine import finish
from planrun.engine.fold import Change, new_run
from planrun.engine.phases import Phase
from planrun.engine.requests import Continue
from planrun.engine.revision import revise
from planrun.engine.state import Run
from planrun.engine.steering import decide
from planrun.engine.values import Origin
from planrun.plan.model import Plan
from planrun.plan.parse import parse
from planrun.repo import history, readiness
from planrun.repo.command import Git
from planrun.runtime import intake, launch, mirror
from planrun.runtime.plan_file import read_text, require_no_errors, title_of
from planrun.service import steering
from planrun.service.repository import Repository, RunHandle
from planrun.service.targets import find_task_id, no_such_task
from planrun.store.locks import Lock
from planrun.store.places import owner_id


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

    def request(self, pick: str | None) -> Continue:
        return Continue(
            whole=self.task is None,
            pick=pick,
            interactive=self.interactive,
            include_changes=self.include_changes,
            allow_failing=self.allow_failing,
            drop_checks=self.drop_checks,
            flags=self.flags,
        )


def run_plan(path: Path, options: Options) -> RunHandle | None:
    """None when nothing is left to do. Bad input raises before anything is changed."""
    steering.require_may_steer()
    path = path.resolve()
    require_no_errors(parse(read_text(path)[0]), path)
    repository = Repository.at(path)
    if (handle := repository.unfinished(path)) is None:
        if draft_run(repository, path, options) is None:
            return None
        with Lock.take(repository.places.start_lock):
            if (handle := repository.unfinished(path)) is None:
                return _create(repository, path, options)
    load_settings(None, flags=options.flags)
    pick = steering.task_key(handle, options.task) if options.task else None
    steering.send(handle, options.request(pick))
    return handle


def resume(handle: RunHandle, options: Options) -> None:
    """Unlike running the plan, this never widens a single task's run or begins a new one."""
    load_settings(None, flags=options.flags)
    steering.send(handle, replace(options.request(None), whole=False))


def _create(repository: Repository, path: Path, options: Options) -> RunHandle | None:
    # Drafted again: another run may have begun and landed while this one waited for the lock.
    draft = draft_run(repository, path, options)
    if draft is None:
        return None
    started, change = draft
    started = replace(started, origin=replace(started.origin, owner=owner_id()))
    run_id = started.origin.id
    lock = launch.try_control(repository.places, run_id)
    assert lock is not None
    with lock:
        for listed in repository.listed(path)[: mirror.RECENT_RUNS]:
            mirror.to_disk(repository.journal, repository.run(listed.id).state)
        repository.journal.create(started, change)
        launch.hand_over(repository.places, run_id, lock)
    return repository.run(run_id)


def draft_run(
    repository: Repository, path: Path, options: Options
) -> tuple[ev.RunStarted, Change] | None:
    """The run as it would begin, in memory only."""
    checkout, text = repository.checkout, read_text(path)[0]
    base_branch = readiness.require_ready(checkout)
    if repository.has_journal:
        text = mirror.as_it_will_be(repository.journal, path, text)
    plan = parse(text)
    require_no_errors(plan, path)
    settings = load_settings(checkout.root, plan.settings, options.flags)
    earlier = _earlier_runs(repository, path)

    run_id, relative = secrets.token_hex(4), path.relative_to(checkout.root).as_posix()
    slug = re.sub(r"[^a-z0-9]+", "-", path.stem.lower()).strip("-")[:40] or "plan"
    origin = Origin(
        id=run_id,
        home=str(checkout.root),
        checkout=str(checkout.root),
        plan=relative,
        base_branch=base_branch,
        branch=f"planrun/{slug}-{run_id}",
        host=socket.gethostname(),
        owner="",
        plan_ignored=readiness.is_ignored(checkout, relative),
        review_from=_unreviewed_since(earlier),
        red_at_start=bool(earlier) and _left_red(earlier[0]),
    )
    policy = intake.policy_for(settings, plan)
    started = ev.RunStarted(origin, policy, intake.stored(settings), options.flags)
    change = Change(new_run(started, time.time()), time.time())
    revise(change, plan, title_of(plan, path), adopt=True)
    _carry_over(change, plan, earlier)
    decide(change, options.request(_pick(plan, options.task)), readiness.user_name(checkout))

    run = change.run
    open_tasks = [task for task in run.tasks.values() if run.wants(task) and not task.settled]
    intake.require_agents(settings, (task.spec for task in open_tasks))
    review_owed = run.unreviewed and policy.review and finish.completes_plan(run)
    return (started, change) if open_tasks or review_owed else None


def _pick(plan: Plan, name: str | None) -> str | None:
    if name is None:
        return None
    ids = [task.id for task in plan.tasks]
    if (found := find_task_id(ids, name)) is None:
        raise no_such_task(ids, name)
    return found


def _earlier_runs(repository: Repository, path: Path) -> list[Run]:
    """Those whose work is in the history that this run starts from, newest first."""
    git = Git(repository.checkout.root)
    runs = (repository.run(listed.id).state for listed in repository.listed(path))
    return [run for run in runs if run.landed and history.is_ancestor(git, run.landed, "HEAD")]


def _unreviewed_since(earlier: list[Run]) -> str | None:
    if earlier and earlier[0].unreviewed and earlier[0].policy.review:
        return earlier[0].origin.review_from or earlier[0].base
    return None


def _left_red(run: Run) -> bool:
    verdicts = (task.verdict for task in run.tasks.values() if task.verdict)
    return any(caveat.kind == "test-first" for v in verdicts for caveat in v.caveats)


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
