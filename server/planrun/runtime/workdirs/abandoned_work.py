"""Keeps a task from starting in the checkout on top of a lost worker, or of work given up."""

from planrun.engine.messages.phases import Phase
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.repo import history, snapshot, trees
from planrun.runtime.effect_context import EffectContext
from planrun.workers.process.handle import Supervised, processes_in


def require_none_in_the_way(ctx: EffectContext) -> None:
    run = ctx.run
    for task in (task for task in run.tasks.values() if task.attempts and run.in_checkout(task)):
        given_up = task.phase in (Phase.SKIPPED, Phase.DISCARDED)
        problems = [
            _about_its_writer(ctx, task, given_up),
            given_up and _about_its_files(ctx, task),
        ]
        if any(problems):
            said = " ".join(problem for problem in problems if problem)
            raise PlanrunError(
                f"Task {task.spec.id} worked in {run.origin.checkout}. {said} Then retry."
            )


def _about_its_writer(ctx: EffectContext, task: TaskRun, given_up: bool) -> str:
    for worker in _lost_workers(ctx, task):
        if pids := worker.survivors():
            listed = ", ".join(map(str, pids[:8]))
            return f"Its worker was lost, and seems to run on as process {listed}: end that."
        # Finding nothing proves nothing, so it takes a person's word. An approval is that too.
        if given_up and not (asked := worker.folder / "asked").exists():
            asked.touch()
            return "Its worker was lost, and may still be running: make sure that it has stopped."
    return ""


def _lost_workers(ctx: EffectContext, task: TaskRun) -> list[Supervised]:
    run = ctx.run
    earlier = (number for number in task.effect_ids if number not in run.effects)
    folders = (ctx.paths.effect_folder(run.origin.id, number) for number in earlier)
    workers = (
        each for folder in folders for each in processes_in(folder) if each.label == "worker"
    )
    is_in_doubt = run.origin.checkout in run.strays
    return [worker for worker in workers if worker.pid and not worker.exit] if is_in_doubt else []


def _about_its_files(ctx: EffectContext, task: TaskRun) -> str:
    """A file counts until it is committed, put back, or edited by the user."""
    git, ref = ctx.git, task.saved_ref
    if ref is None or history.resolve(git, ref) is None:
        return ""
    dirty = set(snapshot.dirty_paths(git))
    left = [
        change.path
        for change in trees.changes(git, f"{ref}^", ref)
        if change.path in dirty
        if task.uncertain
        or git.maybe("hash-object", "--", change.path) == (change.after and change.after.id)
    ]
    if not left:
        return ""
    listed = ", ".join(left[:20])
    return f"It left unfinished changes to {listed}, also kept in {ref}: commit or undo them."
