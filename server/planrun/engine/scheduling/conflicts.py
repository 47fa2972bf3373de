"""A conflict at the landing is a fix task. Until it is accepted, nothing else goes on."""

from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import Conflict, TaskEntry
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import fix_tasks
from planrun.engine.scheduling.discard import discard
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import TaskSpec

_FILES_NAMED = 8


def add(change: Change, conflict: Conflict) -> None:
    run, files = change.run, conflict.work.conflicts
    last = next(reversed(run.tasks.values()))
    is_spare = last.entry.conflict and last.phase is Phase.DISCARDED
    is_spare = is_spare and not (last.attempts or last.openings)
    more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
    found = (
        f"The run conflicts with {conflict.against}, in {', '.join(files[:_FILES_NAMED])}{more}."
    )
    text = (
        f"{found}\n\nResolve that, and change nothing else. Keep what both sides meant. Text files "
        "hold both, between conflict markers. A file without markers is binary, or one side "
        f"deleted it. The run's side is commit {conflict.head}, and the other is {conflict.theirs}."
        "\n\n" + "\n".join(f"- {path}" for path in files)
    )
    name = last.spec.id if is_spare else kind_of(run).next_fix_id
    spec = TaskSpec(name, f"Merge {conflict.against}", text=text)
    fix_tasks.add_entry(
        change, TaskEntry(f"+{name}", spec, mends="conflict", conflict=conflict), found
    )


def open_fix(run: Run) -> TaskRun | None:
    return next((t for t in run.tasks.values() if t.entry.conflict and not t.settled), None)


def drop_if_outdated(change: Change) -> None:
    task = open_fix(change.run)
    if task and task.entry.conflict and task.entry.conflict.head != change.run.head:
        drop(change, task)


def waiting_fix(run: Run) -> TaskRun | None:
    """One that only a person can get further. They may have mended it on their own branch."""
    task = open_fix(run)
    is_stuck = task is not None and (task.phase is Phase.FAILED or task.block or task.opened_by)
    return task if task and is_stuck and task.effect_id is None else None


def drop(change: Change, task: TaskRun) -> None:
    """If the conflict is still there, the landing meets it again."""
    discard(change, task, "The merge is tried afresh.")
