"""What git alone says of a plan's tasks, which is all that a clone has.

A trailer names a task by the id that it had then, so the plan is read as of that commit, and its
tasks are matched with today's by content.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from planrun.engine.rules.evidence import Evidence
from planrun.plan.encoding import NotText, decode
from planrun.plan.model import Task, TaskSpec
from planrun.plan.parse import Parser
from planrun.plan.tasks.matching import match_tasks
from planrun.repo.checkout import Checkout
from planrun.repo.evidence.branch_history import BranchHistory, Revision
from planrun.repo.evidence.evidence_reader import EvidenceReader
from planrun.repo.queries import blob_content, commit_named, commit_that_added
from planrun.service.evidence.squashed_tasks import is_left_ticked, places_of
from planrun.store.file_stamps import stamp_of

_Specs = tuple[TaskSpec, ...]
_REF_TABLES = "reftable/tables.list"
_RECENT_COMMITS = 10_000
_PLANS_IN_VIEW = 128
"""An editor asks about each of its plans in turn, so a smaller cache would never have an answer."""
_history = lru_cache(maxsize=_PLANS_IN_VIEW)(BranchHistory)
_added = lru_cache(maxsize=_PLANS_IN_VIEW)(commit_that_added)


class TaskHistory(NamedTuple):
    evidence: Evidence | None = None
    """From the newest commit that accepted the task."""
    reopened_by: str | None = None
    """A later commit that took its tick back."""
    undone: bool = False
    """Whether that commit took all of the task's changes back too."""


class _TickChange(NamedTuple):
    """A commit that accepted a task, or that opened or removed tasks which had been ticked."""

    commit: str
    path: str
    """The plan's at the time."""
    specs: _Specs
    """All the plan's tasks at the time."""
    indexes: frozenset[int]
    """Which of `specs` it changed."""
    evidence: Evidence | None
    """None unless it accepted a task."""


def text_of_blob(root: Path, blob: str | None) -> str:
    try:
        return decode(blob_content(root, blob))[0] if blob else ""
    except NotText:
        return ""


def task_histories(
    branch: BranchHistory,
    relative: str,
    today: Sequence[TaskSpec],
    match: Callable[[Sequence[TaskSpec], Sequence[TaskSpec]], dict[int, int]] = match_tasks,
) -> dict[int, TaskHistory]:
    """By index in `today`, for the tasks of the plan `relative` that a commit accepted."""
    matches: dict[int, dict[int, int]] = {}
    reopened_by: dict[int, str] = {}
    histories: dict[int, TaskHistory] = {}
    for change in _tick_changes(branch, relative):
        if id(change.specs) not in matches:
            matches[id(change.specs)] = match(change.specs, today)
        for index in map(matches[id(change.specs)].get, change.indexes):
            if index is None or index in histories:
                continue
            if change.evidence:
                later = reopened_by.get(index)
                undone = later is not None and branch.undoes(later, change.commit, change.path)
                histories[index] = TaskHistory(change.evidence, later, undone)
            elif not branch.revert_of(change.commit):
                reopened_by[index] = change.commit
    return histories


@lru_cache(maxsize=_PLANS_IN_VIEW)
def _tick_changes(branch: BranchHistory, relative: str) -> list[_TickChange]:
    """Newest first."""
    parser, revisions = Parser(), list(branch.revisions_of(relative))
    accepting = [revision for revision in revisions if revision.trailers.one("task")]
    readings = {each.commit: reading for each in revisions if (reading := _reading_of(each))}
    if not readings:
        return []
    shared: dict[_Specs, _Specs] = {}

    def tasks_in(blob: str | None, reading: str) -> Sequence[Task]:
        return parser.parse(text_of_blob(branch.root, blob), reading).plan.tasks

    @cache
    def read(blob: str | None, reading: str) -> tuple[_Specs, frozenset[int]]:
        """The tasks, and which are ticked. Versions that differ only in ticks share the first."""
        tasks = tasks_in(blob, reading)
        specs = tuple(task.spec for task in tasks)
        return shared.setdefault(specs, specs), frozenset(i for i, t in enumerate(tasks) if t.done)

    versions = _versions(accepting, lambda each: read(each.blob, each.trailers.reading)[0])
    specs_at = {each.commit: specs for each, specs in zip(accepting, versions, strict=True)}
    changes: list[_TickChange] = []
    reader, earlier = EvidenceReader(branch.messages), [*readings.values()][::-1]
    names = {revision.path for revision in revisions}
    for revision in revisions:
        commit, trailers, evidence = revision.commit, revision.trailers, None
        reader.note(trailers)
        changes += _accepted_in_squash(revision, names, reader, tasks_in)
        if commit in readings:
            earlier.pop()
        if commit in specs_at:
            specs, name = specs_at[commit], trailers.one("task")
            indexes = frozenset(index for index, spec in enumerate(specs) if spec.id == name)
            if not indexes:
                continue
            evidence = reader.read(revision, specs[min(indexes)])
        elif not earlier:
            break
        else:
            # The ticks that it may take back are those of the last run before it.
            reading = earlier[-1]
            specs, ticked = read(revision.blob_before, reading)
            after, still_ticked = read(revision.blob, reading)
            matched = match_tasks(specs, after)
            indexes = frozenset(i for i in ticked if matched.get(i) not in still_ticked)
        if indexes:
            changes.append(_TickChange(commit, revision.path, specs, indexes, evidence))
    return changes


def _reading_of(revision: Revision) -> str | None:
    """That of the last task which the commit accepted, if there is one."""
    blocks = (revision.trailers, *(each.trailers for each in revision.squashed))
    return next((trailers.reading for trailers in blocks if trailers.one("task")), None)


def _accepted_in_squash(
    revision: Revision,
    names: Collection[str],
    reader: EvidenceReader,
    tasks_in: Callable[[str | None, str], Sequence[Task]],
) -> Iterator[_TickChange]:
    """`names` are all that the plan has had, since a squash may hold runs of other plans too."""
    ours = [m for m in revision.squashed if m.trailers.one("task") and m.trailers.plan in names]
    tasks = {each: tasks_in(revision.blob, each) for each in {m.trailers.reading for m in ours}}
    specs = {reading: tuple(task.spec for task in each) for reading, each in tasks.items()}
    places = {
        message: at
        for reading, each in specs.items()
        for message, at in places_of([m for m in ours if m.trailers.reading == reading], each)
    }
    for message in revision.squashed:
        reader.note(message.trailers)
        reading, at = message.trailers.reading, places.get(message)
        if at is not None and is_left_ticked(tasks[reading][at], message):
            alone = revision._replace(body=message.body, trailers=message.trailers)
            evidence = reader.read(alone, specs[reading][at])
            yield _TickChange(
                revision.commit, revision.path, specs[reading], frozenset([at]), evidence
            )


def _versions(revisions: Sequence[Revision], read: Callable[[Revision], _Specs]) -> list[_Specs]:
    """The plan's tasks at each revision. They seldom change in a run, so this bisects."""
    if not revisions:
        return []
    first, last = revisions[0], revisions[-1]
    if first.trailers.one("run") == last.trailers.one("run") and read(first) is read(last):
        return [read(first)] * len(revisions)
    half = len(revisions) // 2
    return _versions(revisions[:half], read) + _versions(revisions[half:], read)


def branch_named(
    checkout: Checkout, name: str | None, oldest: str | None = None
) -> BranchHistory | None:
    """Cached until it moves. HEAD if the branch is gone; None if there is no commit."""
    tip = _tip(checkout.root, name, stamp_of_tip(checkout, name))
    return _history(checkout.root, tip, oldest) if tip else None


def branch_with(checkout: Checkout, relative: str) -> BranchHistory | None:
    """HEAD, back to where the plan was added. None if it is not committed."""
    tip = _tip(checkout.root, None, stamp_of_tip(checkout, None))
    added = tip and _added(checkout.root, tip, relative)
    return _history(checkout.root, tip, added) if tip and added else None


def recent_history(checkout: Checkout) -> BranchHistory | None:
    """HEAD, as far back as is quick to search. None if there is no commit."""
    tip = _tip(checkout.root, None, stamp_of_tip(checkout, None))
    return _history(checkout.root, tip, f"{tip}~{_RECENT_COMMITS}") if tip else None


def stamp_of_tip(checkout: Checkout, name: str | None) -> tuple[object, ...]:
    """Changes when the branch or HEAD moves, however the refs are stored. It starts no git."""
    if tables := stamp_of(checkout.git_dir / _REF_TABLES):
        return tables, stamp_of(checkout.own_git_dir / _REF_TABLES)
    loose = (f"refs/heads/{each}" for each in (name, checkout.branch()) if each)
    shared = (checkout.git_dir / file for file in (*loose, "packed-refs"))
    return tuple(map(stamp_of, (*shared, checkout.own_git_dir / "HEAD")))


@lru_cache(maxsize=32)
def _tip(root: Path, name: str | None, _stamp: object) -> str | None:
    return (name and commit_named(root, f"refs/heads/{name}")) or commit_named(root, "HEAD")
