"""Creates a plan's run, and hands it to a new controller."""

import os
import re
import secrets
import socket
import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from msgspec import structs

from planrun.advice import Advice
from planrun.config.layers import load_settings
from planrun.engine.commands.decide import decide
from planrun.engine.commands.plan_edits import revise
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.requests import Continue
from planrun.engine.messages.values import AgentOverride, Origin, Writing
from planrun.engine.rules.verdicts import red_on_purpose
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import finish, reviews
from planrun.engine.state.apply import Change, new_run
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.plan.parse import parse_file
from planrun.repo import history
from planrun.repo.checkout import Checkout, find_checkout, is_ignored, require_ready, user_name
from planrun.repo.git import Git
from planrun.repo.plan_location import leads_to, name_in
from planrun.repo.queries import committed_text
from planrun.repo.remotes import remotes_for
from planrun.repo.snapshot import dirty_paths
from planrun.runtime import controller_process, stored_settings
from planrun.runtime.agents.selection import require_agents
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import read_text, require_no_errors, spec_folder, title_of
from planrun.runtime.policy import policy_for
from planrun.runtime.runs.outside_plans import sole_run
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.runtime.runs.task_ids import picked_ids
from planrun.runtime.sandbox.choice import note_sandbox, require_sandbox
from planrun.secrets.scanner import Scanner
from planrun.store.chat.folders import make_ignored
from planrun.store.locks import Lock
from planrun.store.paths import owner_id
from planrun.workers.process.machine import machine_id
from planrun.workers.sandbox.backends import find_backend


@dataclass(frozen=True, slots=True)
class RunOptions:
    task: str | None = None
    """Run only this task or group, and what it needs."""
    flags: ev.Settings = field(default_factory=dict)
    """Settings that win over all others."""
    interactive: bool = False
    """Whether somebody is there to answer the questions at the start."""
    allow_failing: bool = False
    known_failures: bool = False
    include_changes: bool = False
    drop_checks: tuple[str, ...] = ()
    next_attempt: AgentOverride | None = None
    in_place: bool = False
    worktree: Path | None = None
    """Work in place, but in this other worktree of the repository."""
    goal: bool = False
    writing: Writing | None = None
    again: bool = False
    """Run the open tasks that have landed before, without asking."""
    landed_before: tuple[str, ...] = ()
    """The ids of the tasks that have landed before, which the service finds out."""
    done_before: tuple[str, ...] = ()
    """Those of them that had no box then, and so are done whatever the file shows."""

    from_chat: bool = False

    def request(self, picks: tuple[str, ...]) -> Continue:
        return Continue(
            whole=self.task is None,
            picks=picks,
            interactive=self.interactive,
            include_changes=self.include_changes,
            allow_failing=self.allow_failing,
            known_failures=self.known_failures,
            drop_checks=self.drop_checks,
            flags=self.flags,
            next_attempt=self.next_attempt,
            again=self.again,
            from_chat=self.from_chat,
        )


class AlreadyRunning(PlanrunError):
    def __init__(self, handle: RunHandle) -> None:
        super().__init__(f"The plan has an unfinished run, {handle.id}.")
        self.handle = handle


def start_run(repository: Repository, path: Path, options: RunOptions) -> RunHandle | None:
    """None when nothing is left to do. Bad input raises before anything is changed."""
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
    raise AlreadyRunning(handle)


def start_generated(
    repository: Repository, path: Path, text: str, options: RunOptions
) -> RunHandle:
    """Writes a new plan where git ignores it, and runs it. A refused plan is removed again."""
    make_ignored(path.parent)
    with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
        file.write(text)
    try:
        handle = start_run(repository, path, options)
    except PlanrunError:
        if not repository.listed(path):
            path.unlink()
        raise
    assert handle is not None
    return handle


def _create(
    repository: Repository, path: Path, started: ev.RunStarted, change: Change
) -> RunHandle:
    origin = replace(started.origin, owner=owner_id(), machine=machine_id())
    started = structs.replace(started, origin=origin)
    run_id = started.origin.id
    lock = controller_process.try_control(repository.paths, run_id)
    assert lock is not None
    with lock, sole_run(repository, path):
        for listed in repository.listed(path)[: write_marks.RECENT_RUNS]:
            write_marks.to_disk(repository.journal, repository.run(listed.id).state)
        repository.journal.create(started, change)
        controller_process.hand_over(repository.paths, run_id, lock)
    return repository.run(run_id)


def draft_run(
    repository: Repository, path: Path, options: RunOptions
) -> tuple[ev.RunStarted, Change] | None:
    """The run as it would begin, in memory only. None when nothing is left to do."""
    checkout, (text, encoding) = repository.checkout, read_text(path)
    target = _worktree_at(repository, options.worktree) if options.worktree else checkout
    base_branch = require_ready(target)
    if repository.has_journal:
        text = write_marks.as_it_will_be(repository.journal, path, text)
    plan = parse_file(text, encoding)
    require_no_errors(plan, path)
    settings = load_settings(checkout.root, plan.settings, options.flags)
    earlier = _earlier_runs(repository, target, path)
    unreviewed = earlier[0] if earlier and reviews.owed(earlier[0]) else None

    run_id, relative = secrets.token_hex(4), name_in(checkout.root, path)
    name = path.parent.name if spec_folder(checkout.root, relative) else path.stem
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "plan"
    is_outside = not path.is_relative_to(checkout.root)
    ignored = is_outside or is_ignored(checkout, relative)
    secret = "" if ignored else _uncommitted_secret(checkout, relative, text)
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
        plan_ignored=ignored or bool(secret),
        plan_secret=secret,
        plan_outside=str(path) if is_outside else "",
        plan_links=_links_to(checkout, path) if is_outside else (),
        review_from=(unreviewed.origin.review_from or unreviewed.base) if unreviewed else None,
        red_at_start=options.goal or bool(earlier and red_on_purpose(earlier[0])),
        goal=options.goal,
        writing=options.writing,
        repeats=_ran_before(repository, path, plan),
        landed_before=tuple(task.id for task in plan.tasks if task.id in options.landed_before),
        done_before=tuple(task.id for task in plan.tasks if task.id in options.done_before),
    )
    policy = policy_for(settings, plan)
    started = ev.RunStarted(origin, policy, stored_settings.dump(settings), options.flags)
    change = Change(new_run(started, time.time()), time.time())
    require_sandbox(settings, found := find_backend())
    note_sandbox(change, settings, found)
    revise(change, plan, title_of(plan, path), adopt=True)
    _carry_over(change)
    decide(change, options.request(picked_ids(plan, options.task)), user_name(checkout))

    run = change.run
    open_tasks = run.to_do
    is_asked_for = options.again or options.task or len(open_tasks) < len(plan.tasks)
    if plan.looks_finished and not is_asked_for:
        raise PlanrunError(
            f"Every box in {path.name} is ticked, so its work looks done, though its tasks have no "
            f"boxes of their own. To have it done all the same, {Advice.RUN_ALL_THE_SAME}"
        )
    require_agents(settings, (task.spec for task in (plan.tasks if options.goal else open_tasks)))
    if origin.in_place and open_tasks:
        _require_sole_writer(repository, target, path)
    if run.by_request and open_tasks and kind_of(run).commits:
        _require_fit_for_a_request(run)
    review_owed = reviews.owed(run) and finish.completes_plan(run)
    return (started, change) if open_tasks or review_owed else None


def _earlier_runs(repository: Repository, target: Checkout, path: Path) -> list[Run]:
    """The plan's runs whose work is in the history that this run starts from, newest first."""
    git = Git(target.root)
    runs = (repository.run(listed.id).state for listed in repository.listed(path))
    return [run for run in runs if run.landed and history.is_ancestor(git, run.footing, "HEAD")]


def _links_to(checkout: Checkout, plan: Path) -> tuple[str, ...]:
    changed = dirty_paths(Git(checkout.root))
    return tuple(path for path in changed if leads_to(checkout.root / path, plan))


def _uncommitted_secret(checkout: Checkout, path: str, text: str) -> str:
    """It would be planrun that put the secret into the history, and not the user."""
    if (committed := committed_text(checkout.root, "HEAD", path)) == text:
        return ""
    found = (s for s in Scanner(os.environ, []).secrets_in(text) if s.value not in committed)
    return next((f"{secret.kind} on line {secret.line}" for secret in found), "")


def _ran_before(repository: Repository, path: Path, plan: Plan) -> tuple[str, ...]:
    """The open shell steps whose last go was in a run that was cancelled before it landed."""
    in_vain: dict[str, bool] = {}
    for run in (repository.run(listed.id).state for listed in reversed(repository.listed(path))):
        for task in run.tasks.values():
            if task.spec.shell and task.effect_ids:
                in_vain[task.spec.shell] = run.cancelled and not task.landed
    return tuple(t.id for t in plan.tasks if not t.done and in_vain.get(t.spec.shell or ""))


def _carry_over(change: Change) -> None:
    """Settles the tasks that an earlier run has landed while they had no box to tick."""
    for key in change.run.origin.done_before:
        if change.run.tasks[key].phase is Phase.PENDING:
            change.emit(ev.TaskMoved(key, Phase.TICKED))


def _worktree_at(repository: Repository, folder: Path) -> Checkout:
    found = find_checkout(folder.resolve())
    if not found or found.root != folder.resolve() or found.git_dir != repository.checkout.git_dir:
        raise PlanrunError(
            f"{folder} is not a worktree of this repository. "
            f"Make it one with `git worktree add -b BRANCH {folder}`."
        )
    return found


def _require_sole_writer(repository: Repository, checkout: Checkout, plan: Path) -> None:
    for other in repository.all_unfinished():
        origin = other.state.origin
        if origin.in_place and origin.checkout == str(checkout.root):
            raise PlanrunError(
                f"Run {origin.id} of {origin.plan} is at work in {checkout.root}, which has room "
                "for one writer. Finish or cancel that run first."
            )
    # The plan is set aside only where it is the user's own file, which landing never writes.
    changed = dirty_paths(Git(checkout.root))
    if dirty := [path for path in changed if not leads_to(checkout.root / path, plan)]:
        raise PlanrunError(
            f"An in-place run needs a clean tree, and {checkout.root} has changes to "
            f"{', '.join(dirty[:8])}. Commit them, or run without that flag."
        )


def _require_fit_for_a_request(run: Run) -> None:
    """What would only show at the end of a night's work is refused now."""
    remotes_for(Path(run.origin.checkout), run.origin.base_branch)
    if there := [task.spec.id for task in run.to_do if run.in_checkout(task)]:
        raise PlanrunError(
            f"Task {', '.join(there[:8])} works in your checkout, and so commits on "
            f"{run.origin.base_branch}, which a pull request leaves alone. Take out its `where:`, "
            "or set `land: ask` under `planrun:` in the plan's front matter."
        )
