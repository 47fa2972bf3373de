"""Brings the run's branch and the user's together."""

from planrun.engine import effects as fx
from planrun.engine.marks import marked
from planrun.engine.phases import Phase
from planrun.errors import PlanrunError
from planrun.faults import fault_point
from planrun.plan.encoding import decode
from planrun.repo import history, landing, trees
from planrun.runtime import branch, mirror
from planrun.runtime.job import Job
from planrun.runtime.lane_site import LaneSite
from planrun.runtime.plan_file import plan_path, read_text
from planrun.store.locks import Lock
from planrun.store.places import claim_file


class Conflict(PlanrunError):
    pass


def land(job: Job, effect: fx.Land) -> fx.Outcome:
    run, git, origin = job.run, job.git, job.run.origin
    tip, sources = _users_tip(job), _taken_from_checkout(job)
    if not history.is_ancestor(git, effect.commit, tip):
        try:
            landing.require_branch(job.checkout, origin.base_branch)
            if _dropped_commits(job, tip):
                raise landing.InTheWay(
                    f"{origin.base_branch} was rebased or reset since the run began, so landing "
                    "would bring back commits that you replaced. Make sure that you want them."
                )
            if not history.is_ancestor(git, tip, effect.commit):
                return fx.BaseMoved()
            users_plan = origin.plan if origin.home == origin.checkout else None
            landing.fast_forward(job.checkout, tip, effect.commit, users_plan, sources, job.refs)
        except landing.InTheWay as error:
            raise type(error)(f"The run has not landed. {error} Then land it.") from None
        fault_point("land:merged")
    if job.checkout.branch() == origin.base_branch:
        landing.catch_up(job.checkout, origin.plan, sources)
        _catch_plan_up(job, tip if tip != effect.commit else run.landed or run.base)
    return fx.Landed()


def _taken_from_checkout(job: Job) -> list[str]:
    """The unlanded commits that were made of files lying uncommitted in the checkout."""
    run = job.run
    snapshot = [run.snapshot] if run.snapshot != run.base and run.landed is None else []
    return snapshot + [
        task.work.commit
        for task in run.tasks.values()
        if task.work and task.phase is Phase.DONE and not task.landed and run.in_checkout(task)
    ]


def merge(job: Job) -> fx.Outcome:
    run, tip = job.run, _users_tip(job)
    if history.is_ancestor(job.git, tip, run.head) or _dropped_commits(job, tip):
        return fx.HeadAt(run.head)
    try:
        return fx.HeadAt(branch.move(job, merged(LaneSite(job), run.head, tip)))
    except Conflict as conflict:
        return fx.Refused(
            f"The run has not landed. {conflict} Merge it yourself with "
            f"`git merge {run.origin.branch}`, then land it."
        )


def merged(lane: LaneSite, ours: str, theirs: str) -> str:
    job, plan = lane.job, lane.job.run.origin.plan
    if history.is_ancestor(job.git, ours, theirs):
        return theirs
    lane.show(ours)
    command = (
        "merge",
        "--no-ff",
        "--no-commit",
        "--no-autostash",
        "--no-verify-signatures",
        theirs,
    )
    conflicts = lane.tree.combine(*command, plan=plan)
    tree = None if conflicts else lane.git("write-tree")
    lane.show(ours)
    name = job.run.origin.base_branch
    if tree is None:
        raise Conflict(f"It conflicts with newer commits on {name}, in {', '.join(conflicts[:8])}.")
    tree = trees.tree_with(job.git, tree, _merged_plan(job, ours, theirs))
    message = f"Merge branch '{name}' into {job.run.origin.branch}\n"
    return history.commit_tree(job.git, tree, message, ours, theirs)


def _merged_plan(job: Job, ours: str, theirs: str) -> dict[str, trees.Blob | None]:
    """The user's text with the marks put in again, never a merge of the two texts."""
    git, plan = job.git, job.run.origin.plan
    ancestor = trees.blob_at(git, git("merge-base", ours, theirs), plan)
    their_blob = trees.blob_at(git, theirs, plan)
    if their_blob == ancestor:
        return branch.plan_entry(job, ours)
    if their_blob is None:
        return {plan: None}
    return branch.plan_entry(job, theirs, text=decode(trees.read_blob(git, their_blob))[0])


def _dropped_commits(job: Job, tip: str) -> bool:
    """Only the user's own Land overrides this."""
    run = job.run
    return not run.land_asked and not history.is_ancestor(job.git, run.landed or run.base, tip)


def _users_tip(job: Job) -> str:
    origin = job.run.origin
    tip = history.resolve(job.git, f"refs/heads/{origin.base_branch}")
    if tip is None:
        raise PlanrunError(
            f"The branch {origin.base_branch} is gone. Restore it and land the run, "
            f"or merge {origin.branch} where you want it and cancel the run."
        )
    return tip


def _catch_plan_up(job: Job, old_tip: str) -> None:
    """Landing leaves the plan on disk alone. If the user has no edits in it, it may now be behind.

    That is so when a task owned the plan, or when the user stashed or discarded the ticks.
    """
    run, path = job.run, plan_path(job.run)
    if run.origin.plan_ignored or run.origin.home != run.origin.checkout or not path.is_file():
        return
    if claim := Lock.try_take(claim_file(path)):
        with claim:
            text, encoding = read_text(path)
            old = trees.blob_at(job.git, old_tip, run.origin.plan)
            wanted = text
            if old and old.id == job.git("hash-object", "--", run.origin.plan):
                wanted = marked(run, text)
            if run.plan_text != run.user_text and wanted == marked(run, run.user_text):
                wanted = marked(run, run.plan_text)
            if wanted != text:
                mirror.replace_text(path, encoding.encode(text), encoding.encode(wanted))
