"""A run, drawn for a terminal."""

import time

from rich.console import Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from planrun import service
from planrun.service import RunView, TaskState, TaskView, one_line, spend

_LOOKS: dict[TaskState, tuple[str, str]] = {
    "pending": ("○", "dim"),
    "waiting": ("…", "dim"),
    "running": ("▶", "cyan"),
    "verifying": ("◐", "cyan"),
    "needs_approval": ("?", "yellow"),
    "blocked": ("■", "yellow"),
    "done": ("✓", "green"),
    "warning": ("!", "yellow"),
    "failed": ("✗", "red"),
    "skipped": ("»", "dim"),
    "discarded": ("–", "dim"),
}
_CHECKED = ("·", "green")
_TONES = {
    "working": "cyan",
    "attention": "yellow",
    "failed": "red",
    "paused": "dim",
    "done": "green",
    "idle": "dim",
}


def panel(view: RunView, height: int) -> RenderableType:
    tasks = [task for task in view.all_tasks if task.wanted]
    room = max(height - 5, 3)
    over = ("done", "warning", "skipped")
    busy = (index for index, task in enumerate(tasks) if task.state not in over)
    first = max(min(next(busy, len(tasks)) - 2, len(tasks) - room), 0)
    rows = Table.grid(padding=(0, 1), expand=True)
    for ratio in (None, None, 2, None, None, 3):
        rows.add_column(no_wrap=True, overflow="ellipsis", ratio=ratio)
    for task in tasks[first : first + room]:
        rows.add_row(*_cells(task))

    colour = _TONES[view.tone]
    progress = Table.grid(padding=(0, 1))
    total = view.total or 1
    bar = ProgressBar(total, view.accepted, 24, complete_style=colour, finished_style=colour)
    progress.add_row(bar, Text(f"{view.accepted}/{view.total}"), Text(view.label, colour))
    hidden = len(tasks) - room
    footer = f"{hidden} more tasks not shown. {view.activity}" if hidden > 0 else view.activity
    last_line = Text(footer, "dim", no_wrap=True, overflow="ellipsis")
    return Group(Text(view.title, "bold"), rows, progress, last_line)


def _cells(task: TaskView) -> list[Text]:
    symbol, style = _CHECKED if task.checked else _LOOKS[task.state]
    ticking = time.time() - task.working_since if task.working_since else None
    took = spend(task.spent.plus(service.Spend(seconds=ticking)))
    return [
        Text(symbol, style),
        Text(one_line(task.id, 14)),
        Text(task.title),
        Text(task.label, style),
        Text(took, "dim", justify="right"),
        Text(one_line(task.detail), "dim"),
    ]
