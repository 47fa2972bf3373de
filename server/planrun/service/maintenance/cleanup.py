"""Retires the records of runs that finished long ago. Branches and unaccepted work stay."""

import time
from dataclasses import dataclass
from pathlib import Path

from planrun.engine.messages.phases import Phase
from planrun.engine.scheduling import reviews
from planrun.engine.state.run import Run
from planrun.repo.git import Git
from planrun.repo.lane_worktree import remove
from planrun.runtime import controller_process
from planrun.runtime.lane_pool import retire_lanes
from planrun.service.repository import Repository
from planrun.service.runs import send

KEPT_DAYS = 7


@dataclass(frozen=True, slots=True)
class Verdict:
    run: str
    plan: Path
    kept_because: str | None


def preview(repository: Repository) -> list[Verdict]:
    verdicts, newest_of_plan = [], dict[Path, str]()
    for listed in repository.listed():
        newest = newest_of_plan.setdefault(listed.plan, listed.id) == listed.id
        run = repository.run(listed.id).state
        reason = _reason_to_keep(run, listed.ended_at, newest and listed.plan.exists())
        if reason is None and listed.plan.exists() and _holds_state(run):
            reason = "the journal alone says that a task with no box is done"
        if reason is None and (aside := repository.paths.set_aside(listed.id)).exists():
            reason = f"{aside} holds files that were moved out of the checkout"
        verdicts.append(Verdict(listed.id, listed.plan, reason))
    return verdicts


def apply(repository: Repository) -> list[Verdict]:
    send.require_may_steer()
    verdicts = preview(repository)
    git = Git(repository.checkout.root)
    for verdict in verdicts:
        if verdict.kept_because is None and (
            lock := controller_process.try_control(repository.paths, verdict.run)
        ):
            with lock:
                run = repository.run(verdict.run).state
                retire_lanes(repository.paths, repository.checkout, verdict.run)
                for ref in _spent_refs(git, run):
                    git("update-ref", "-d", ref)
                repository.journal.forget(verdict.run)
                remove(repository.paths.run(verdict.run))
    return verdicts


def _reason_to_keep(run: Run, ended_at: float | None, is_newest: bool) -> str | None:
    unlanded = any(task.phase is Phase.DONE and not task.landed for task in run.tasks.values())
    unaccepted = any(t.saved_ref and t.phase is not Phase.DONE for t in run.tasks.values())
    if ended_at is None:
        return "it has not finished and landed"
    if unlanded or (run.cancelled and unaccepted):
        return "it has work that never landed"
    if ended_at > time.time() - KEPT_DAYS * 86400:
        return f"it ended less than {KEPT_DAYS} days ago"
    if is_newest and run.is_landed and reviews.owed(run):
        return "the plan's next run must review its work"
    return None


def _holds_state(run: Run) -> bool:
    return any(
        task.landed and not task.spec.steps and not task.entry.mends for task in run.tasks.values()
    )


def _spent_refs(git: Git, run: Run) -> list[str]:
    """Those whose content is in a commit that landed."""
    accepted = [task.work.ref for task in run.tasks.values() if task.landed and task.work]
    candidates = f"refs/planrun/{run.origin.id}/candidates"
    return git("for-each-ref", "--format=%(refname)", candidates, *accepted).splitlines()
