"""Ends a task that the run no longer has a use for."""

from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.state.apply import Change
from planrun.engine.state.run import TaskRun


def discard(change: Change, task: TaskRun, reason: str) -> None:
    """The user has not given up the comments that it had, so they hold the landing again."""
    change.emit(ev.TaskMoved(task.key, Phase.DISCARDED, reason))
    if change.run.comments_for(task):
        change.emit(ev.CommentsReturned(task.key))
