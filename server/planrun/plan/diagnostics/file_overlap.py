"""Warns of tasks that could run in parallel but own the same file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from planrun.plan.attributes.insertion import insertion
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, Edit, Fix, Task

# Each glob is tried on every path. Past this limit only the hint is lost: a run compares them all.
_MAX_PATTERNS = 50


def shared_files(
    document: Document, outlines: Sequence[TaskOutline], tasks: Sequence[Task]
) -> Iterator[Diagnostic]:
    in_turn = all(one.id in other.spec.depends_on for one, other in pairwise(tasks))
    pairs = [] if in_turn or _all_distinct(tasks) else list(_neighbours(tasks))
    if not pairs or (ancestors := _ancestors(tasks)) is None:
        return
    told = set()
    for path, one, other in pairs:
        ordered = ancestors[other] >> one & 1 or ancestors[one] >> other & 1
        if ordered or other in told:
            continue
        told.add(other)
        task, written = tasks[other], tasks[other].attribute_spans.get("files")
        yield Diagnostic(
            written or outlines[other].parallel_mark or task.span,
            # A path taken from a sentence is a guess, and such plans are common and sound.
            "warning" if written else "info",
            "shared-file",
            f"Task `{tasks[one].id}` also owns `{path}`, so the two will not run at once. "
            "Make one wait for the other, or give each its own files.",
            _fixes(document, outlines[other], task, tasks[one].id),
        )


def _all_distinct(tasks: Sequence[Task]) -> bool:
    """Whether no path is listed twice and none is a pattern, which is the usual case."""
    paths = [path for task in tasks for path in task.spec.files]
    return len(set(paths)) == len(paths) and not any(map(_is_pattern, paths))


def _is_pattern(path: str) -> bool:
    return "*" in path or path.endswith("/")


def _neighbours(tasks: Sequence[Task]) -> Iterator[tuple[str, int, int]]:
    """Each shared path, with the indexes of two consecutive open tasks that own it."""
    owners: dict[str, set[int]] = defaultdict(set)
    for index, task in enumerate(tasks):
        if task.spec.files and not task.done and not task.skip and task.spec.kind != "manual":
            for path in task.spec.files:
                owners[path].add(index)
    patterns = list(filter(_is_pattern, owners))[:_MAX_PATTERNS]
    for path, indexes in owners.items():
        yield from ((path, one, other) for one, other in pairwise(sorted(indexes)))
        for pattern in patterns:
            if pattern != path and _covers(pattern, path):
                one, other = sorted([next(iter(owners[pattern])), next(iter(indexes))])
                if one != other:
                    yield path, one, other


def _covers(pattern: str, path: str) -> bool:
    if pattern.endswith("/"):
        return path.startswith(pattern)
    return len(pattern) < 200 and fnmatchcase(path[:500], pattern.replace("**/", "*"))


def _ancestors(tasks: Sequence[Task]) -> list[int] | None:
    """For each task, a bit for every task that it waits for. None if there is a cycle."""
    index_of = {task.id: index for index, task in enumerate(tasks)}
    needs = {at: [index_of[name] for name in task.spec.depends_on] for at, task in enumerate(tasks)}
    bits = [0] * len(tasks)
    try:
        for index in TopologicalSorter(needs).static_order():
            for need in needs[index]:
                bits[index] |= bits[need] | 1 << need
    except CycleError:
        return None
    return bits


def _fixes(document: Document, outline: TaskOutline, task: Task, first: str) -> tuple[Fix, ...]:
    title = f"Run it after `{first}`"
    value = f"[{', '.join([*task.spec.depends_on, first])}]"
    if written := task.attribute_spans.get("dependsOn"):
        return (Fix(title, (Edit(written, value),)),)
    if outline.parallel_mark:
        return (Fix("Remove the parallel mark", (Edit(outline.parallel_mark, ""),)),)
    if outline.entry:
        return ()
    return (Fix(title, (insertion(document, task.slot, f"dependsOn: {value}"),)),)
