"""Giving tasks unique ids, and resolving what each depends on."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from planrun.plan.attributes.references import Reference, References
from planrun.plan.content import slug
from planrun.plan.model import Diagnostic, Edit, Fix, Severity, Span
from planrun.plan.outline import TaskOutline

# Each suggestion looks at every id, so their number is bounded to keep the parse linear.
_MAX_SUGGESTIONS = 5


class Graph:
    """The ids are ready at once; `resolve` then takes each task's `dependsOn` in turn."""

    def __init__(self, tasks: Sequence[TaskOutline]) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.ids: list[str] = []
        self._tasks = tasks
        names = [task.label or slug(task.title) for task in tasks]
        self._uses = Counter(name.casefold() for name in names)
        self._index: dict[str, int] = {}
        self._edges: dict[int, dict[int, Span | None]] = {}
        self._suggestions_left = _MAX_SUGGESTIONS
        suffixes: Counter[str] = Counter()
        for task, name in zip(tasks, names, strict=True):
            unique = name
            while unique.casefold() in self._index or (
                unique != name and unique.casefold() in self._uses
            ):
                suffixes[name.casefold()] += 1
                unique = f"{name}-{suffixes[name.casefold()] + 1}"
            if unique != name and task.label:
                self._duplicate(task, name, unique)
            self._index[unique.casefold()] = len(self.ids)
            self.ids.append(unique)

    def resolve(self, index: int, written: Sequence[References]) -> tuple[str, ...]:
        edges = self._edges[index] = {}
        follows_previous = not written
        for references in written:
            targets = [self._index.get(item.text.casefold()) for item in references.items]
            is_prose = references.loose and None in targets
            follows_previous |= is_prose
            for item, target in zip(references.items, targets, strict=True):
                if is_prose:
                    # Prose can only add to the order: a wrong guess then costs time, not safety.
                    if target is not None and target < index:
                        edges[target] = item.span
                    elif len(targets) == 1 and item.text[0].isdigit():
                        self._unknown(item, "warning")
                elif target is None:
                    self._unknown(item, "error")
                else:
                    edges[target] = item.span
                    self._check_ambiguous(item)
        if follows_previous and index > 0:
            edges.setdefault(index - 1, None)
        return tuple(self.ids[target] for target in edges)

    def check_cycles(self) -> None:
        try:
            TopologicalSorter(self._edges).prepare()
        except CycleError as error:
            self._cycle(error.args[1][::-1])

    def _cycle(self, cycle: list[int]) -> None:
        # The order only implies edges to earlier tasks, so one that points ahead is written.
        task, target = next((one, other) for one, other in pairwise(cycle) if other >= one)
        start = cycle.index(task)
        names = [self.ids[index] for index in cycle[start:-1] + cycle[: start + 1]]
        shown = names if len(names) <= 8 else [*names[:4], "...", *names[-2:]]
        message = f"These tasks wait for each other: {' -> '.join(shown)}. Remove one dependency."
        if any(self._edges[one][other] is None for one, other in pairwise(cycle)):
            message += " A task with no `dependsOn:` waits for the one before it; `[]` frees it."
        span = self._edges[task][target] or self._tasks[task].label_span
        self.diagnostics.append(Diagnostic(span, "error", "dependency-cycle", message))

    def _duplicate(self, task: TaskOutline, name: str, unique: str) -> None:
        first = self._tasks[self._index[name.casefold()]]
        message = (
            f"The task on line {first.line + 1} already has the id `{name}`, "
            f"so this one is `{unique}`. Give it an id of its own."
        )
        self.diagnostics.append(Diagnostic(task.label_span, "warning", "duplicate-id", message))

    def _check_ambiguous(self, item: Reference) -> None:
        if (uses := self._uses[item.text.casefold()]) > 1:
            message = f"{uses} tasks have the id `{item.text}`. Give each an id of its own."
            self.diagnostics.append(Diagnostic(item.span, "error", "ambiguous-dependency", message))

    def _unknown(self, item: Reference, severity: Severity) -> None:
        self._suggestions_left -= 1
        near = []
        if self._suggestions_left >= 0 and not item.text[0].isdigit():
            near = get_close_matches(item.text[:60], self.ids, n=1, cutoff=0.7)
        known = ", ".join(self.ids[:8]) + (", ..." if len(self.ids) > 8 else "")
        advice = f"Did you mean `{near[0]}`?" if near else f"Use one of: {known}."
        fixes = tuple(Fix(f"Change to `{name}`", (Edit(item.span, name),)) for name in near)
        message = f"No task has the id `{item.text}`. {advice}"
        self.diagnostics.append(
            Diagnostic(item.span, severity, "unknown-dependency", message, fixes)
        )
