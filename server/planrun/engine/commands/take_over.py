"""A person takes a task over, and then submits their work or hands the task back."""

from planrun.advice import Advice
from planrun.engine.commands.retry import catch_up, try_again
from planrun.engine.messages import events as ev
from planrun.engine.messages.effects import Work
from planrun.engine.messages.kept import Kept
from planrun.engine.messages.phases import UNDER_WAY, Phase, Stage
from planrun.engine.messages.requests import HandBack, Refusal, Submit
from planrun.engine.run_kinds import kind_of
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun


def why_not_open(run: Run, task: TaskRun) -> str | None:
    """None if a person may take the task over."""
    name, kind = f"Task {task.spec.id}", kind_of(run)
    if not kind.commits or kind.only_checks(task):
        return f"{name} has no work of its own to take over."
    if run.stage is not Stage.WORK:
        return "The run has not got past its start. Open the task once it has."
    if task.phase in (Phase.DONE, Phase.TICKED, Phase.DISCARDED):
        return f"{name} is already {task.phase}, so there is nothing to take over."
    if task.phase is Phase.WORK and task.spec.kind == "shell" and task.effect_id is not None:
        return f"{name} is running its command, which must not be cut short. Wait, or skip it."
    if run.in_checkout(task) and not task.work and task.effect_id is None:
        return f"{name} works in your checkout, and has done nothing yet. Do it there, and tick it."
    return None


def open_task(change: Change, task: TaskRun, by: str) -> None:
    run = change.run
    if task.opened_by:
        return
    if reason := why_not_open(run, task):
        raise Refusal(reason)
    _require_its_turn(run, task)
    if task.phase in (Phase.WORK, Phase.SKIPPED):
        change.emit(ev.TaskMoved(task.key, Phase.PENDING))
    elif task.effect_id is not None:
        change.emit(ev.TaskMoved(task.key, Phase.VERIFY))
    elif task.block and not task.block.needs_person:
        change.emit(ev.TaskBlocked(task.key, None))
    change.emit(ev.TaskOpened(task.key, by))


def submit(change: Change, request: Submit, by: str) -> None:
    run, task = change.run, change.run.tasks[request.task]
    _require_opened(task)
    _require_its_turn(run, task)
    _require_no_worker(run, task)
    _note_kept(change, request.kept)
    if task.phase in UNDER_WAY or task.phase is Phase.FAILED:
        change.emit(ev.TaskMoved(task.key, Phase.PENDING))
    change.emit(ev.WorkSubmitted(task.key, request.work, by))
    if task.phase is Phase.FAILED or task.block:
        catch_up(change, task)
    if run.paused is not None:
        change.emit(ev.RunPaused(None))


def hand_back(change: Change, request: HandBack, by: str) -> None:
    run, key = change.run, request.task
    _require_opened(task := run.tasks[key])
    if request.work:
        _require_no_worker(run, task)
    _note_kept(change, request.kept)
    if request.work:
        change.emit(ev.WorkSaved(key, request.work))
    change.emit(ev.TaskOpened(key, None))
    if request.work or task.done_by or task.block or task.phase is Phase.FAILED:
        if task.phase in UNDER_WAY:
            change.emit(ev.TaskMoved(key, Phase.PENDING))
        try_again(change, run.tasks[key], by)
    if run.paused is not None:
        change.emit(ev.RunPaused(None))


def _require_opened(task: TaskRun) -> None:
    if not task.opened_by:
        state = f"already {task.phase}" if task.settled and task.attempts else "not open"
        advice = "" if task.phase is Phase.DONE else f" {Advice.OPEN_FIRST}"
        raise Refusal(f"Task {task.spec.id} is {state}.{advice}")


def _require_no_worker(run: Run, task: TaskRun) -> None:
    """What a worker leaves as it stops would take the place of the person's work."""
    effects = (begun.effect for begun in run.effects.values())
    if any(isinstance(effect, Work) and effect.task == task.key for effect in effects):
        raise Refusal(f"The worker of task {task.spec.id} is still stopping. Try again shortly.")


def _require_its_turn(run: Run, task: TaskRun) -> None:
    earlier = (run.tasks[key] for key in graph.with_dependencies(run, task.entry.needs))
    is_due = (t for t in earlier if not t.settled and (run.wants(t) or not t.spec.optional))
    if waits_for := sorted(each.spec.id for each in is_due):
        raise Refusal(
            f"Task {task.spec.id} waits for task {', '.join(waits_for[:5])}. Finish or skip that."
        )


def _note_kept(change: Change, kept: tuple[Kept, ...]) -> None:
    change.emit(*(ev.WorkKept(each) for each in kept if each not in change.run.kept))
