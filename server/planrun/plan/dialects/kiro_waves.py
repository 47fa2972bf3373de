"""Kiro's `## Task Dependency Graph`: JSON that sorts the tasks into waves that run together."""

import json
from collections import Counter

from planrun.plan.dialects.common.labelled_boxes import TaskTree
from planrun.plan.markdown.document import Document, Fence
from planrun.plan.model import Diagnostic

_SHAPE = '`{"waves": [{"id": 0, "tasks": ["1.1"]}]}`'


def waves_fence(document: Document) -> Fence | None:
    for fence in document.fences.values():
        heading = document.heading_above(fence.line)
        is_under = heading and "dependency graph" in heading.text[:200].lower()
        if is_under and '"waves"' in document.code(fence).lower():
            return fence
    return None


def follow_waves(document: Document, tree: TaskTree) -> list[Diagnostic]:
    """Ranks the tasks by the graph, if there is one, and says what is wrong with it."""
    fence = waves_fence(document)
    if fence is None:
        return []
    span = document.span(fence.line, fence.column)
    wave_of = _read(document.code(fence))
    if wave_of is None:
        message = f"This graph cannot be read, so the tasks run in turn. Write it as {_SHAPE}."
        return [Diagnostic(span, "warning", "bad-waves", message)]
    _rank(tree, wave_of)
    known = {above.task.label for node in tree.nodes for above in node.lineage()}
    unknown = [f"`{name[:20]}`" for name in wave_of if name not in known]
    if not unknown:
        return []
    names = ", ".join(unknown[:8])
    message = f"The graph names {names}, but no task has that id. Remove or mend it."
    return [Diagnostic(span, "warning", "bad-waves", message)]


def _read(code: str) -> dict[str, int] | None:
    try:
        # As numbers, 1.1 and 1.10 would be one id.
        graph = json.loads(code.lower(), parse_float=str, parse_int=str)
        waves = [wave["tasks"] if isinstance(wave, dict) else wave for wave in graph["waves"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    if not all(isinstance(wave, list) and all(isinstance(n, str) for n in wave) for wave in waves):
        return None
    return {name: number for number, wave in enumerate(waves) for name in wave}


def _rank(tree: TaskTree, wave_of: dict[str, int]) -> None:
    """Ranks the tasks by wave. An unlisted task runs alone, after all the tasks above it."""
    waves = [
        next((wave_of[a.task.label] for a in node.lineage() if a.task.label in wave_of), None)
        for node in tree.nodes
    ]
    latest = -1
    splits: Counter[int] = Counter()
    for index, (task, wave) in enumerate(zip(tree.tasks, waves, strict=True)):
        below = [each for each in waves[index + 1 : index + 1 + task.subtasks] if each is not None]
        task.batch = None
        if below and (wave is None or wave >= min(below)):
            # A parent that is a task runs before the first of its subtasks.
            task.rank = (min(below), 2 * splits[min(below)] - 1)
        elif wave is None:
            task.rank = (latest, 2 * splits[latest] + 1)
            splits[latest] += 1
        else:
            task.rank = (wave, 2 * splits[wave])
            # Subtasks that are in a wave only by their parent's id keep their own order.
            task.batch = task.rank if task.label in wave_of else None
            latest = max(latest, wave)
