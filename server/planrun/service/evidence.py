"""What stands behind a task's tick: the journal's record, held against the branch's history."""

from dataclasses import dataclass, replace
from pathlib import Path

from planrun.engine.state import TaskRun
from planrun.plan.matching import match_steps
from planrun.plan.model import Plan, Task, TaskSpec
from planrun.repo import history
from planrun.repo.command import Git, GitError
from planrun.repo.trailers import reverted_by
from planrun.runtime import messages
from planrun.service.evidence_commits import Past, Turn, past_of
from planrun.service.repository import Repository, RunHandle
from planrun.service.views import TaskView
from planrun.workers.supervised import processes_in

_OUTPUT_BYTES = 4000
_UNTIL_CHECKS_PASS = ("checks deferred", "test-first:")
_CHECKS_DID_NOT_PASS = (*_UNTIL_CHECKS_PASS, "still fails")


@dataclass(frozen=True, slots=True)
class Proof:
    """How a run came to accept a task."""

    run: str
    commit: str
    at: float
    spec: TaskSpec
    """As it stood then."""
    checks: tuple[str, ...]
    warnings: tuple[str, ...]
    approved_by: tuple[str, ...]
    account: tuple[str, ...]
    output: str = ""
    landed_on: str | None = None
    """The branch that should hold the commit. None while only the run's own branch does."""
    from_trailers: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    proof: Proof | None = None
    doubt: str = ""
    """Why the proof does not vouch for the tick that is there now."""


def from_journal(repository: Repository, path: Path, view: TaskView) -> Proof | None:
    for listed in repository.listed(path) if view.key and view.commit else ():
        handle = repository.run(listed.id)
        task = handle.state.tasks.get(view.key or "")
        if task and task.commit == view.commit:
            return _recorded(handle, task)
    return None


def weigh(root: Path, path: Path, plan: Plan, task: Task, recorded: Proof | None) -> Evidence:
    """This waits for git, and touches no journal, so that it can be called from any thread."""
    if recorded and recorded.landed_on is None:
        return Evidence(recorded, _edited(recorded.spec, task.spec))
    if not (recorded or any(box.ticked for box in task.boxes)):
        return Evidence()
    try:
        return _in_history(Git(root), path.relative_to(root).as_posix(), plan, task, recorded)
    except GitError as error:
        return Evidence(recorded, f"Its history cannot be read: {error}")


def _in_history(
    git: Git, relative: str, plan: Plan, task: Task, recorded: Proof | None
) -> Evidence:
    branch = recorded and history.resolve(git, f"refs/heads/{recorded.landed_on}")
    if (tip := branch or history.resolve(git, "HEAD")) is None:
        return Evidence()
    past = past_of(git.folder, tip, relative, plan, task)
    proof = _from_trailers(past)
    reopened_by = past.reopened_by
    if recorded and proof and proof.run == recorded.run:
        # The journal knows more, but not that the commit was rebased since.
        proof = replace(recorded, commit=proof.commit)
    elif recorded and (proof is None or proof.at < recorded.at):
        # A commit leaves the plan alone if the task has no box, or git ignores the plan.
        proof, reopened_by = recorded, None
        if not history.is_ancestor(git, recorded.commit, tip):
            return Evidence(proof, "That commit is no longer in the branch's history.")
    if proof is None:
        return Evidence()
    if revert := reverted_by(git, tip, proof.commit):
        return Evidence(proof, f"Commit {revert[:7]} reverted that work.")
    if reopened_by:
        return Evidence(proof, f"Commit {reopened_by[:7]} took its tick back.")
    if not (task.done or proof.warnings or recorded):
        return Evidence()
    return Evidence(proof, _edited(proof.spec, task.spec))


def _edited(then: TaskSpec, now: TaskSpec) -> str:
    steps = match_steps([step.text for step in then.steps], [step.text for step in now.steps])
    same = (then.shell, len(steps)) == (now.shell, len(now.steps))
    if same and set(now.checks) <= set(then.checks):
        return ""
    return "Its command, checks or steps have been edited since."


def _recorded(handle: RunHandle, task: TaskRun) -> Proof | None:
    if task.verdict is None or task.commit is None:
        return None
    folders = (handle.repository.places.op(handle.id, op) for op in task.ops)
    workers = [p for f in folders for p in processes_in(f) if p.folder.name.endswith("-worker")]
    return Proof(
        handle.id,
        task.commit,
        task.accepted_at or 0,
        task.spec,
        task.verdict.checks,
        tuple(caveat.text for caveat in task.verdict.caveats),
        task.verdict.approved_by,
        messages.account_of(task),
        workers[-1].tail("output.log", _OUTPUT_BYTES) if workers and task.spec.shell else "",
        handle.state.origin.base_branch if task.landed else None,
    )


def _from_trailers(past: Past) -> Proof | None:
    if past.accepted is None:
        return None
    revision, spec = past.accepted.revision, past.accepted.spec
    checks, warnings = revision.every("check"), revision.every("warning")
    if revision.one("verdict") != "done" and not warnings:
        warnings = ("its commit gives no reason",)
    # A commit cannot know that the checks which it put off passed later. The later one does.
    standing = tuple(text for text in warnings if not text.startswith(_UNTIL_CHECKS_PASS))
    if standing != warnings and (passed := next(filter(None, map(_plan_checks, past.later)), ())):
        checks, warnings = tuple(dict.fromkeys((*checks, *passed))), standing
    account = () if spec.shell else messages.account_in(revision.body)
    known = (revision.one("run"), revision.commit, revision.at, spec, checks, warnings)
    return Proof(*known, revision.every("approved-by"), account, landed_on="", from_trailers=True)


def _plan_checks(turn: Turn) -> tuple[str, ...]:
    """Empty unless all of them passed on that commit."""
    if any(text.startswith(_CHECKS_DID_NOT_PASS) for text in turn.revision.every("warning")):
        return ()
    own = {" ".join(command.split()) for command in turn.spec.checks}
    return tuple(command for command in turn.revision.every("check") if command not in own)
