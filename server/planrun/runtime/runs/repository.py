"""Reads a repository's runs from its journal. Reading starts nothing and creates nothing."""

import math
from pathlib import Path
from typing import Self

from planrun.advice import Advice
from planrun.engine.messages.phases import Stage
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.repo.checkout import Checkout, find_checkout
from planrun.runtime import controller_process
from planrun.runtime.plan_file.read import plan_path
from planrun.store.atomic_write import private_folder, write_atomically
from planrun.store.journal import Journal, ListedRun, StoredEvent
from planrun.store.paths import Paths


class NotARepository(PlanrunError):
    def __init__(self, path: Path, *, is_a_plan: bool = False) -> None:
        advice = "Run `git init` there and make a first commit."
        if is_a_plan:
            advice = f"{Advice.RUN_IN_THE_PROJECT} If that has no git yet, it needs `git init`."
        super().__init__(
            f"{path} is not in a git repository, and planrun keeps a run's work in git. {advice}"
        )


class Repository:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.paths = Paths(checkout.git_dir)
        self._journal: Journal | None = None
        self._handles: dict[str, RunHandle] = {}

    @classmethod
    def find(cls, path: Path) -> Self | None:
        checkout = find_checkout(path.resolve())
        return cls(checkout) if checkout else None

    @classmethod
    def at(cls, path: Path) -> Self:
        if (found := cls.find(path)) is None:
            raise NotARepository(path)
        return found

    @property
    def root(self) -> Path:
        return self.checkout.root

    @property
    def has_journal(self) -> bool:
        return self._journal is not None or self.paths.journal.exists()

    @property
    def journal(self) -> Journal:
        if self._journal is None:
            self._journal = Journal(self.paths.journal)
        return self._journal

    def close(self) -> None:
        if self._journal:
            self._journal.close()
            self._journal = None

    def version(self) -> int | None:
        """Changes whenever any of its runs does."""
        return self.journal.version() if self.has_journal else None

    def listed(self, plan: Path | None = None, since: float = 0) -> list[ListedRun]:
        """The runs of `plan`, or of all plans, that had not ended by `since`. Newest first."""
        everything = self.journal.runs(since) if self.has_journal else []
        return [listed for listed in everything if plan in (None, listed.plan)]

    def run(self, run_id: str) -> "RunHandle":
        if run_id not in self._handles:
            self._handles[run_id] = RunHandle(self, run_id)
        self._handles[run_id].refresh()
        return self._handles[run_id]

    def all_unfinished(self) -> "list[RunHandle]":
        return [self.run(listed.id) for listed in self.listed(since=math.inf)]

    def unfinished(self, plan: Path) -> "RunHandle | None":
        open_runs = (listed for listed in self.listed(plan) if listed.ended_at is None)
        return next((self.run(listed.id) for listed in open_runs), None)


class RunHandle:
    """One run's state as of the last `refresh`."""

    def __init__(self, repository: Repository, run_id: str) -> None:
        self.repository, self.id = repository, run_id
        self.controller_pid: int | None = None
        records = repository.journal.records(run_id)
        self.state: Run = repository.journal.replay(records)
        self.seq = records[-1].seq

    @property
    def plan(self) -> Path:
        return plan_path(self.state)

    @property
    def ended(self) -> bool:
        return self.state.ended

    @property
    def needs_controller(self) -> bool:
        """A run at rest needs no controller, unless an agent is waiting for an answer."""
        return self.state.rest is None or bool(self.state.permissions)

    @property
    def interrupted(self) -> bool:
        return self.needs_controller and self.controller_pid is None

    @property
    def working(self) -> bool:
        return self.needs_controller and self.controller_pid is not None

    @property
    def is_starting(self) -> bool:
        """Whether the run has questions to ask before any work, or may yet have."""
        run = self.state
        asking = run.hold is not None and run.hold.kind == "questions"
        going = run.rest is None and self.controller_pid is not None
        return run.stage is not Stage.WORK and (asking or going)

    def has_task(self, key: str) -> bool:
        return key in self.state.tasks

    def refresh(self) -> list[StoredEvent]:
        """Catches up with the journal, and gives the new events."""
        # A controller may come or go between the two looks, so no single one says "interrupted".
        self.controller_pid = controller_process.controller_pid(self.repository.paths, self.id)
        journal = self.repository.journal
        if records := journal.records(self.id, self.seq):
            journal.replay(records, self.state)
            self.seq = records[-1].seq
        if self.interrupted:
            self.controller_pid = controller_process.controller_pid(self.repository.paths, self.id)
        return records

    def file_to_show(self, name: str, text: str) -> Path:
        """Writes text that is made only for a person or an agent to open."""
        path = private_folder(self.repository.paths.run(self.id) / "shown") / name
        write_atomically(path, text.encode(errors="replace"))
        return path

    def activity(self, effect_id: int) -> str:
        """What the effect last said that it is doing."""
        folder = self.repository.paths.effect_folder(self.id, effect_id)
        try:
            return (folder / "activity").read_text()
        except OSError:
            return ""
