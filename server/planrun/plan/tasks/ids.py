"""A unique id for every task and group."""

from collections import Counter
from collections.abc import Sequence

from planrun.plan.dialects.outline import GroupOutline, TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.model import Diagnostic, Edit, Fix
from planrun.plan.tasks.fingerprint import slug

_NUMBERED = late_regex(r"(.{0,40}?)([0-9]{1,9})[a-z]?")


class Ids:
    """Assigns the ids: tasks before groups, so that a new heading never renames a task."""

    def __init__(self, tasks: Sequence[TaskOutline], groups: Sequence[GroupOutline]) -> None:
        names = [task.label or slug(task.title) for task in tasks]
        self._uses = Counter(name.casefold() for name in names)
        self._suffixes: Counter[str] = Counter()
        self._taken: set[str] = set()
        self.tasks = [self._claim(name) for name in names]
        self.groups = [self._claim(group.label or slug(group.title)) for group in groups]
        self._task_at = {name.casefold(): index for index, name in enumerate(self.tasks)}
        self._group_of = dict(zip(map(str.casefold, self.groups), groups, strict=True))
        self._outlines = tasks

    def task(self, name: str) -> int | None:
        return self._task_at.get(name.casefold())

    def members(self, name: str) -> range | None:
        group = self._group_of.get(name.casefold())
        return group.members if group else None

    def uses(self, name: str) -> int:
        """How many tasks were written with this id."""
        return self._uses[name.casefold()]

    def duplicates(self) -> list[Diagnostic]:
        pairs = zip(self._outlines, self.tasks, strict=True)
        repeats = [(task, name) for task, name in pairs if task.label not in (None, name)]
        highest: Counter[str] = Counter()
        for name in self._taken if repeats else ():
            if found := _NUMBERED.fullmatch(name):
                highest[found[1]] = max(highest[found[1]], int(found[2]))
        return [self._duplicate(task, name, highest) for task, name in repeats]

    def _claim(self, name: str) -> str:
        unique = name
        while unique.casefold() in self._taken or (unique != name and self.uses(unique)):
            self._suffixes[name.casefold()] += 1
            unique = f"{name}-{self._suffixes[name.casefold()] + 1}"
        self._taken.add(unique.casefold())
        return unique

    def _duplicate(self, task: TaskOutline, unique: str, highest: Counter[str]) -> Diagnostic:
        label = task.label or ""
        first = self._outlines[self._task_at[label.casefold()]]
        message = (
            f"The task on line {first.line + 1} already has the id `{label}`, "
            f"so this one is `{unique}`. Give it an id of its own."
        )
        free = unique if task.entry and task.entry.slot.in_yaml else None
        if found := _NUMBERED.fullmatch(label):
            series = found[1].casefold()
            highest[series] += 1
            free = f"{found[1]}{highest[series]:0{len(found[2])}}"
        span = task.label_span
        fixes = []
        if free and span.end_column - span.column == len(label):
            fixes.append(Fix(f"Change to `{free}`", (Edit(span, free),)))
        return Diagnostic(span, "warning", "duplicate-id", message, tuple(fixes))
