"""What stands behind a task's tick: the journal's record, held against the branch's history."""

from dataclasses import dataclass, replace
from pathlib import Path

from planrun.engine.state.run import TaskRun
from planrun.plan.model import Plan, Task, TaskSpec
from planrun.plan.tasks.matching import match_steps
from planrun.repo.checkout import Checkout
from planrun.repo.git import GitError
from planrun.runtime.candidate import commit_message
from planrun.service.evidence.branch import Branch, branch_named
from planrun.service.evidence.history import Past, Turn, pasts_of
from planrun.service.repository import Repository, RunHandle
from planrun.service.view_types import TaskView
from planrun.workers.process.handle import processes_in

_OUTPUT_BYTES = 4000
# A commit's trailer has only a warning's words, and is never rewritten. So these are a stored
# format: when `engine.verdicts` rewords one, add the new words here, and keep the old.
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
            proof = journal_proof(handle, task)
            return proof and replace(proof, output=_printed(handle, task))
    return None


def weigh(
    checkout: Checkout, path: Path, plan: Plan, task: Task, recorded: Proof | None
) -> Evidence:
    """This waits for git, and touches no journal, so that it can be called from any thread."""
    if recorded and recorded.landed_on is None:
        return Evidence(recorded, edited_since(recorded.spec, task.spec))
    if not (recorded or any(box.ticked for box in task.boxes)):
        return Evidence()
    try:
        if (branch := branch_named(checkout, recorded.landed_on if recorded else None)) is None:
            return Evidence()
        today = [each.spec for each in plan.tasks]
        pasts = pasts_of(branch, path.relative_to(checkout.root).as_posix(), today)
        found = in_history(branch, pasts.get(today.index(task.spec), Past()), recorded)
    except GitError as error:
        return Evidence(recorded, unreadable(error))
    if found.proof is None or found.doubt:
        return found
    if not (task.done or found.proof.warnings or recorded):
        return Evidence()
    return Evidence(found.proof, edited_since(found.proof.spec, task.spec))


def unreadable(error: GitError) -> str:
    return f"Its history cannot be read: {error}"


def in_history(branch: Branch, past: Past, recorded: Proof | None) -> Evidence:
    """Whether the branch still has a task's work. Edits to the task are not looked at."""
    proof = _from_trailers(past)
    reopened_by = past.reopened_by
    if recorded and proof and proof.run == recorded.run:
        # The journal knows more, but not that the commit was rebased since.
        proof = replace(recorded, commit=proof.commit)
    elif recorded and (proof is None or proof.at < recorded.at):
        # A commit leaves the plan alone if the task has no box, or git ignores the plan.
        proof, reopened_by = recorded, None
        if not branch.holds(recorded.commit):
            return Evidence(proof, "That commit is no longer in the branch's history.")
    if proof is None:
        return Evidence()
    if revert := branch.revert_of(proof.commit):
        return Evidence(proof, f"Commit {revert[:7]} reverted that work.")
    if reopened_by:
        return Evidence(proof, f"Commit {reopened_by[:7]} took its tick back.")
    return Evidence(proof)


def edited_since(then: TaskSpec, now: TaskSpec) -> str:
    steps = match_steps([step.text for step in then.steps], [step.text for step in now.steps])
    same = (then.shell, len(steps)) == (now.shell, len(now.steps))
    if same and set(now.checks) <= set(then.checks):
        return ""
    return "Its command, checks or steps have been edited since."


def journal_proof(handle: RunHandle, task: TaskRun) -> Proof | None:
    if task.verdict is None or task.commit is None:
        return None
    return Proof(
        handle.id,
        task.commit,
        task.accepted_at or 0,
        task.spec,
        task.verdict.checks,
        tuple(caveat.text for caveat in task.verdict.caveats),
        task.verdict.approved_by,
        commit_message.account_of(task),
        landed_on=handle.state.origin.base_branch if task.landed else None,
    )


def _printed(handle: RunHandle, task: TaskRun) -> str:
    folders = (
        handle.repository.paths.effect_folder(handle.id, effect_id) for effect_id in task.effect_ids
    )
    workers = [p for f in folders for p in processes_in(f) if p.folder.name.endswith("-worker")]
    return workers[-1].tail("output.log", _OUTPUT_BYTES) if workers and task.spec.shell else ""


def _from_trailers(past: Past) -> Proof | None:
    if past.accepted is None:
        return None
    revision, spec = past.accepted.revision, past.accepted.spec
    checks, warnings = revision.every("check"), revision.every("warning")
    if revision.one("verdict") != "done" and not warnings:
        warnings = ("its commit gives no reason",)
    # A commit cannot know that the checks which it put off passed later. The later one does.
    standing = tuple(text for text in warnings if not text.startswith(_UNTIL_CHECKS_PASS))
    passes = filter(None, map(_plan_checks, past.later()))
    if standing != warnings and (passed := next(passes, ())):
        checks, warnings = tuple(dict.fromkeys((*checks, *passed))), standing
    account = () if spec.shell else commit_message.account_in(revision.body)
    known = (revision.one("run"), revision.commit, revision.at, spec, checks, warnings)
    return Proof(*known, revision.every("approved-by"), account, landed_on="", from_trailers=True)


def _plan_checks(turn: Turn) -> tuple[str, ...]:
    """Empty unless all of them passed on that commit."""
    if any(text.startswith(_CHECKS_DID_NOT_PASS) for text in turn.revision.every("warning")):
        return ()
    own = {" ".join(command.split()) for command in turn.spec.checks}
    return tuple(command for command in turn.revision.every("check") if command not in own)
