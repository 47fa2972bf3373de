"""Which task each message in a squash commit speaks for.

The commit has only the last version of the plan, which may have been renumbered since a message was
written. So a subject counts for more than an id.
"""

from collections.abc import Iterator, Sequence

from planrun.plan.model import Task, TaskSpec
from planrun.repo.evidence.squash_message import Squashed, are_alike, bare


def places_of(
    messages: Sequence[Squashed], specs: Sequence[TaskSpec]
) -> Iterator[tuple[Squashed, int]]:
    """Each message with the index of its task, if it has one."""
    by_id = {spec.id: at for at, spec in enumerate(specs)}
    subjects = [
        (at, bare(subject))
        for at, spec in enumerate(specs)
        for subject in filter(None, (spec.title, spec.commit_message.partition("\n")[0]))
    ]
    named, unnamed = set[int](), []
    for message in messages:
        own, said = by_id.get(message.trailers.one("task")), bare(message.subject)
        fitting = {at for at, subject in subjects if are_alike(said, subject)}
        if len(places := fitting & {own} or fitting) == 1:
            named |= places
            yield message, min(places)
        elif own is not None and not fitting:
            unnamed.append((message, own))
    # A template or a hook may have reworded the subject.
    yield from ((message, at) for message, at in unnamed if at not in named)


def is_left_ticked(task: Task, message: Squashed) -> bool:
    """Whether the squash commit has the ticks that the message's own commit made."""
    partly = "steps-left" in message.trailers.every("caveat")
    return task.done or (partly and any(box.ticked for box in task.boxes))
