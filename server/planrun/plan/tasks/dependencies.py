"""Each task's dependencies: from the plan's order, its dialect's syntax, or `dependsOn`."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from itertools import chain, groupby, pairwise, product

from planrun.plan.attributes.depends_on import Reference, References
from planrun.plan.dialects.outline import Ordering, TaskOutline
from planrun.plan.limits import check_dependency_count
from planrun.plan.model import Diagnostic, Edit, Fix, Severity, Span
from planrun.plan.tasks.ids import Ids

# Each suggestion looks at every id, so their number is bounded to keep the parse linear.
_MAX_SUGGESTIONS = 5

_Edges = dict[int, Span | None]
"""Where each dependency is written; None for one that the order implies."""
# Every task of a batch waits for all of the batch before, which is quadratic for two wide ones.
_MAX_EDGES_PER_TASK = 32
# Prose about two long ranges must not take a plan over the limit on dependencies.
_MAX_EDGES_FROM_PROSE = 20_000


class DependencyGraph:
    """Computes the running order. `resolve` then adds each task's `dependsOn`."""

    def __init__(self, tasks: Sequence[TaskOutline], ids: Ids) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._tasks = tasks
        self._ids = ids
        self._suggestions_left = _MAX_SUGGESTIONS
        self._named = 0
        self._reported: set[Span] = set()
        self._edges = {index: self._dialect_edges(index) for index in range(len(tasks))}
        self.order = running_order([task.rank for task in tasks], list(self._edges.values()))
        self._before = _predecessors(tasks, self.order)

    def follow(
        self, orderings: Sequence[Ordering], written: Sequence[Sequence[References]]
    ) -> None:
        """Adds what prose says of the order, except where that would make a cycle.

        Call it before `resolve`. `written` has each task's `dependsOn`, which prose never beats.
        """
        ranks = [task.rank for task in self._tasks]
        needs = [{*self._edges[at], *self._named_in(at, each)} for at, each in enumerate(written)]
        said = self._said(orderings)
        plain = [set(each) for each in needs]
        for (first, then), ordering in said.items():
            plain[then].update([first] if ordering.is_plain else ())
        order = running_order(ranks, plain)
        place = {index: at for at, index in enumerate(order)}
        if any(place[need] >= place[at] for at, each in enumerate(plain) for need in each):
            order = running_order(ranks, needs)
            place = {index: at for at, index in enumerate(order)}
        for (first, then), ordering in said.items():
            if place[first] < place[then]:
                self._edges[then].setdefault(first, ordering.first[0].span)
        self.order, self._before = order, _predecessors(self._tasks, order)

    def _named_in(self, index: int, written: Sequence[References]) -> list[int]:
        return [
            at
            for references in written
            for item in references.items
            for at in self._targets(index, item) or ()
            if at < index or not references.loose
        ]

    def _said(self, orderings: Sequence[Ordering]) -> dict[tuple[int, int], Ordering]:
        """By the indexes of two tasks: what puts the first before the second."""
        said: dict[tuple[int, int], Ordering] = {}
        room = _MAX_EDGES_FROM_PROSE
        for ordering in sorted(orderings, key=lambda each: not each.is_plain):
            sides = [[*map(self._surely_covered, s)] for s in (ordering.first, ordering.then)]
            if 0 < (count := sum(map(len, sides[0])) * sum(map(len, sides[1]))) <= room:
                room -= count
                for first, then in product(*map(chain.from_iterable, sides)):
                    if first != then and not self._tasks[first].optional:
                        said.setdefault((first, then), ordering)
        return said

    def _surely_covered(self, item: Reference) -> range:
        """Empty if an id is unknown or is used twice."""
        names = (item.text, item.through or item.text)
        first, last = (self._covered(each) if self._ids.uses(each) < 2 else None for each in names)
        return range(first.start, last.stop) if first and last else range(0)

    def resolve(self, index: int, written: Sequence[References]) -> tuple[str, ...]:
        task, edges = self._tasks[index], self._edges[index]
        in_turn = task.in_turn and not written
        for references in written:
            found = [self._targets(index, item) for item in references.items]
            # Prose can only add to the order: a wrong guess then costs time, not safety.
            is_prose = references.loose and (None in found or task.stage is not None)
            in_turn |= is_prose
            for item, targets in zip(references.items, found, strict=True):
                if targets is not None:
                    edges.update({at: item.span for at in targets if at < index or not is_prose})
                    if not is_prose:
                        self._check_ambiguous(item)
                elif not is_prose:
                    self._unknown(index, item, "error")
                elif len(found) == 1 and item.text[0].isdigit():
                    self._unknown(index, item, "warning")
        for target in self._before[index] if in_turn else ():
            edges.setdefault(target, None)
        return tuple(self._ids.tasks[target] for target in edges)

    def check_cycles(self) -> None:
        if all(target < index for index, edges in self._edges.items() for target in edges):
            return
        try:
            TopologicalSorter(self._edges).prepare()
        except CycleError as error:
            self._cycle(error.args[1][::-1])

    def _dialect_edges(self, index: int) -> _Edges:
        task = self._tasks[index]
        edges: _Edges = {}
        for item in task.waits_for:
            targets = self._targets(index, item)
            if targets is None:
                # While the order holds as well, a stale reference need not stop a run.
                self._unknown(index, item, "warning" if task.in_turn else "error")
            else:
                edges.update(dict.fromkeys(targets, item.span))
                self._check_ambiguous(item)
        return edges

    def _targets(self, index: int, item: Reference) -> Sequence[int] | None:
        """The tasks that a reference names. None if there is no such id."""
        first = self._covered(item.text)
        last = self._covered(item.through) if item.through else first
        if first is None or last is None:
            return None
        covered = range(min(first.start, last.start), max(first.stop, last.stop))
        self._named += len(covered)
        check_dependency_count(self._named, item.span.line)
        named = self._ids.task(item.text)
        if len(covered) == 1 and named is not None:
            return covered
        if index in covered:
            # A task that names its own phase or parent means the part before it.
            covered = range(covered.start, index)
        return [at for at in covered if at == named or not self._tasks[at].optional]

    def _covered(self, name: str) -> range | None:
        at = self._ids.task(name)
        if at is None:
            return self._ids.members(name)
        return range(at, at + 1 + self._tasks[at].subtasks)

    def _cycle(self, cycle: list[int]) -> None:
        links = list(pairwise(cycle))
        task, target = max(links, key=lambda link: (bool(self._edges[link[0]][link[1]]), link[1]))
        start = cycle.index(task)
        names = [self._ids.tasks[index] for index in cycle[start:-1] + cycle[: start + 1]]
        shown = names if len(names) <= 8 else [*names[:4], "...", *names[-2:]]
        message = f"These tasks wait for each other: {' -> '.join(shown)}. Remove one dependency."
        if any(self._edges[one][other] is None for one, other in links):
            message += " A task with no `dependsOn:` waits for the one before it; `[]` frees it."
        span = self._edges[task][target] or self._tasks[task].label_span
        self.diagnostics.append(Diagnostic(span, "error", "dependency-cycle", message))

    def _first_report(self, item: Reference) -> bool:
        """Whether `item` is not yet reported. A group's tasks share its references."""
        is_new = item.span not in self._reported
        self._reported.add(item.span)
        return is_new

    def _check_ambiguous(self, item: Reference) -> None:
        if (uses := self._ids.uses(item.text)) > 1 and self._first_report(item):
            message = f"{uses} tasks have the id `{item.text}`. Give each an id of its own."
            self.diagnostics.append(Diagnostic(item.span, "error", "ambiguous-dependency", message))

    def _unknown(self, index: int, item: Reference, severity: Severity) -> None:
        if not self._first_report(item):
            return
        ids = self._ids.tasks
        missing = item.through if item.through and self._covered(item.text) else item.text
        self._suggestions_left -= 1
        near = []
        if self._suggestions_left >= 0 and not missing[0].isdigit():
            others = [name for name in ids if name != ids[index]]
            near = get_close_matches(missing[:60], others, n=1, cutoff=0.7)
        known = ", ".join(ids[:8]) + (", ..." if len(ids) > 8 else "")
        advice = f"Did you mean `{near[0]}`?" if near else f"Use one of: {known}."
        fixes = [Fix(f"Change to `{name}`", (Edit(item.span, name),)) for name in near]
        if not near and index > 0:
            title = f"Change to `{ids[index - 1]}`, the task before"
            fixes.append(Fix(title, (Edit(item.span, ids[index - 1]),)))
        message = f"No task has the id `{missing}`. {advice}"
        offered = () if item.through else tuple(fixes)
        code = "unknown-dependency"
        self.diagnostics.append(Diagnostic(item.span, severity, code, message, offered))


def running_order(ranks: Sequence[tuple[int, ...]], needs: Sequence[Collection[int]]) -> list[int]:
    """Task indexes by rank and then by line, except that a task follows all that it needs."""
    # By hand, as `graphlib` takes several times as long, and this runs on every keystroke.
    waiting = [len(needed) for needed in needs]
    dependants: list[list[int]] = [[] for _ in needs]
    for index, needed in enumerate(needs):
        for need in needed:
            dependants[need].append(index)
    ready = sorted((rank, index) for index, rank in enumerate(ranks) if not waiting[index])
    order = []
    while ready:
        _, index = heappop(ready)
        order.append(index)
        for dependant in dependants[index]:
            waiting[dependant] -= 1
            if not waiting[dependant]:
                heappush(ready, (ranks[dependant], dependant))
    # What is left is on a cycle or behind one, which the graph reports.
    return order + [index for index, count in enumerate(waiting) if count]


def _predecessors(tasks: Sequence[TaskOutline], order: Sequence[int]) -> dict[int, Sequence[int]]:
    """For each task, the tasks that run just before it."""
    found: dict[int, Sequence[int]] = {}
    before: list[int] = []
    # A task with no batch gets a key that equals no other, so it runs alone.
    for _, indexes in groupby(order, key=lambda index: tasks[index].batch or object()):
        batch = list(indexes)
        if len(before) * len(batch) > _MAX_EDGES_PER_TASK * (len(before) + len(batch)):
            first = batch.pop(0)
            found[first], before = before, [first]
        found.update(dict.fromkeys(batch, before))
        before = batch
    return found
