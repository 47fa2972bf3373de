"""What a run did: its log, its workers' transcripts, and its diffs."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

from planrun.engine.messages import events as ev
from planrun.engine.rules import checkout
from planrun.engine.state.run import Run
from planrun.plan.model import Plan
from planrun.repo.queries import patch_between
from planrun.runtime.runs.repository import RunHandle
from planrun.service.runs.growing_output import GrowingOutput
from planrun.service.text import plain
from planrun.service.views.log_lines import narrate, task_named
from planrun.service.views.questions import oldest_request
from planrun.store.journal import StoredEvent
from planrun.workers.process.handle import Supervised, processes_in

_LOGS: Final = ("transcript.log", "output.log")


class Log:
    """A task's log has the output of all its processes; the run's has that of the finish.

    It is as new as `handle`, and reads no event and no output twice.
    """

    def __init__(self, handle: RunHandle, key: str | None) -> None:
        self.handle, self.key = handle, key
        self._records: list[StoredEvent] = []
        self._seq = 0
        self._outputs: dict[Path, GrowingOutput] = {}

    def entries(self) -> Iterator[tuple[dict[str, Any], list[str] | None]]:
        """Each entry, with its lines of output if it is a process."""
        handle, run, key = self.handle, self.handle.state, self.key
        if self._seq < handle.seq:
            for record in handle.repository.journal.records(handle.id, self._seq):
                if record.seq <= handle.seq and key in (None, task_named(record.event)):
                    self._records.append(record)
            self._seq = handle.seq
        for record in self._records:
            about = task_named(record.event)
            entry = {"at": record.at, "task": run.tasks[about].spec.id if about else None}
            if text := narrate(run, record.event):
                yield {**entry, "type": record.event.type, "text": text}, None
            if isinstance(record.event, ev.EffectBegun) and about == key:
                folder = handle.repository.paths.effect_folder(handle.id, record.event.effect_id)
                for process in processes_in(folder):
                    if process.pid is not None:
                        yield {**entry, **_heading(process)}, self._output_of(process)

    def lines(self) -> list[str]:
        lines = []
        for entry, output in self.entries():
            clock = time.strftime("%H:%M:%S", time.localtime(entry["at"]))
            lines += f"{clock} {entry['text']}".splitlines()
            lines += [f"    {line}" for line in output or ()]
        return lines or ["Nothing has happened yet."]

    def _output_of(self, process: Supervised) -> list[str]:
        lines = []
        for path in (process.folder / name for name in _LOGS):
            if path not in self._outputs:
                self._outputs[path] = GrowingOutput(path)
            lines += self._outputs[path].lines()
        return lines


def _heading(process: Supervised) -> dict[str, str]:
    ending = f" ({process.exit})" if process.exit else ""
    text = plain(f"{process.label}: {process.command}{ending}")
    return {"type": "output", "text": text, "path": str(process.folder)}


def log_json(handle: RunHandle, key: str | None) -> dict[str, Any]:
    entries = [
        entry if output is None else {**entry, "output": "\n".join([*output, ""])}
        for entry, output in Log(handle, key).entries()
    ]
    return {"run": handle.id, "entries": entries}


def log_text(handle: RunHandle, key: str | None) -> str:
    return "\n".join([*Log(handle, key).lines(), ""])


def diff_text(handle: RunHandle, key: str | None) -> str:
    """A task's or the run's diff, exactly as git gives it, so that it can be applied."""
    run = handle.state
    if key is not None and (asked := oldest_request(run, key)) and asked.diff:
        return asked.diff
    commits = commits_compared(run, key)
    without = [] if key is None else [run.origin.plan]
    return patch_between(handle.repository.root, *commits, without) if commits else ""


def commits_compared(run: Run, key: str | None) -> tuple[str, str] | None:
    """The commits before and after a task's work, or the run's. None while there is no work."""
    if key is None:
        return (run.since, run.head) if run.head else None
    task = run.tasks[key]
    newest = task.commit or (task.candidate.commit if task.candidate else None)
    if task.is_fix_task and task.candidate and not task.candidate.digest:
        return None
    found = task.candidate.examination if task.gate and task.candidate else None
    if found and found.of_group and found.doubts:
        # An approval accepts these doubts, which are about the work of the whole group.
        return found.since, found.commit
    if newest and task.entry.conflict:
        return task.entry.conflict.work.parent, newest
    if newest:
        own_commits = checkout.has_own_commits(run, task)
        return task.work.base if task.work and own_commits else f"{newest}^", newest
    return (task.work.base, task.work.commit) if task.work else None


def log_or_diff_file(handle: RunHandle, what: str, task: str | None, plan: Plan | None) -> Path:
    """The log or the diff as a file, for an editor to open. `what` is `log` or `diff`."""
    # Slow to load, and `status` never gets here.
    from planrun.service.runs.send import task_key

    key = None if task is None else task_key(handle, task, plan, look_again=False)
    text = log_text(handle, key) if what == "log" else diff_text(handle, key)
    name = "run" if task is None else "task-" + "".join(c if c.isalnum() else "-" for c in task)
    return handle.file_to_show(f"{name}.{what}", text or "Nothing has changed.\n")
