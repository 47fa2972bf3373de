"""What git alone says of a plan's tasks, which is all that a clone has.

A trailer names a task by the id that it had then, so the plan is read as of that commit, and its
tasks are matched with today's by content.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from planrun.plan.encoding import NotText, decode
from planrun.plan.model import TaskSpec
from planrun.plan.parse import Parser
from planrun.plan.tasks.matching import match_tasks
from planrun.repo.trailers import Revision, revisions_of
from planrun.service.evidence.branch import Branch

_Specs = tuple[TaskSpec, ...]


@dataclass(frozen=True, slots=True)
class Turn:
    """A commit that accepted a task, or that opened or removed tasks which had been ticked."""

    revision: Revision
    specs: _Specs
    indexes: frozenset[int]
    accepts: bool

    @property
    def spec(self) -> TaskSpec:
        return self.specs[min(self.indexes)]


@dataclass(frozen=True, slots=True)
class Past:
    accepted: Turn | None = None
    reopened_by: str | None = None
    turns: Sequence[Turn] = ()
    place: int = 0
    """That of `accepted` among `turns`, which are the whole plan's, newest first."""

    def later(self) -> Iterator[Turn]:
        """What the same run accepted afterwards, oldest first."""
        run = self.accepted and self.accepted.revision.one("run")
        newer = (self.turns[place] for place in reversed(range(self.place)))
        return (turn for turn in newer if turn.accepts and turn.revision.one("run") == run)


def pasts_of(branch: Branch, relative: str, today: Sequence[TaskSpec]) -> dict[int, Past]:
    """By index in `today`: the newest commit that accepted the task, and what became of it."""
    turns = _turns(branch, relative)
    matches: dict[int, dict[int, int]] = {}
    reopened_by: dict[int, str] = {}
    pasts: dict[int, Past] = {}
    for place, turn in enumerate(turns):
        if id(turn.specs) not in matches:
            matches[id(turn.specs)] = match_tasks(turn.specs, today)
        for index in map(matches[id(turn.specs)].get, turn.indexes):
            if index is None or index in pasts:
                continue
            if turn.accepts:
                pasts[index] = Past(turn, reopened_by.get(index), turns, place)
            elif not branch.revert_of(turn.revision.commit):
                reopened_by[index] = turn.revision.commit
    return pasts


@lru_cache(maxsize=4)
def _turns(branch: Branch, relative: str) -> list[Turn]:
    """Newest first."""
    git, parser = branch.git, Parser()
    revisions = list(revisions_of(git, branch.span, relative))
    accepting = [revision for revision in revisions if revision.one("task")]
    if not accepting:
        return []
    shared: dict[_Specs, _Specs] = {}

    @cache
    def read(blob: str | None) -> tuple[_Specs, frozenset[int]]:
        """The tasks, and which are ticked. Versions that differ only in ticks share the first."""
        try:
            text = decode(git.raw("cat-file", "blob", blob))[0] if blob else ""
        except NotText:
            text = ""
        tasks = parser.parse(text).plan.tasks
        specs = tuple(task.spec for task in tasks)
        return shared.setdefault(specs, specs), frozenset(i for i, t in enumerate(tasks) if t.done)

    versions = _versions(accepting, lambda revision: read(revision.blob)[0])
    specs_at = {each.commit: specs for each, specs in zip(accepting, versions, strict=True)}
    turns = []
    for revision in revisions[: revisions.index(accepting[-1]) + 1]:
        if accepts := revision.commit in specs_at:
            specs, name = specs_at[revision.commit], revision.one("task")
            indexes = frozenset(index for index, spec in enumerate(specs) if spec.id == name)
        else:
            specs, ticked = read(revision.blob_before)
            after, still_ticked = read(revision.blob)
            matched = match_tasks(specs, after)
            indexes = frozenset(i for i in ticked if matched.get(i) not in still_ticked)
        if indexes:
            turns.append(Turn(revision, specs, indexes, accepts))
    return turns


def _versions(revisions: Sequence[Revision], read: Callable[[Revision], _Specs]) -> list[_Specs]:
    """The tasks as of each. They seldom change within a run, so the changes are found by halves."""
    first, last = revisions[0], revisions[-1]
    if first.one("run") == last.one("run") and read(first) is read(last):
        return [read(first)] * len(revisions)
    half = len(revisions) // 2
    return _versions(revisions[:half], read) + _versions(revisions[half:], read)
