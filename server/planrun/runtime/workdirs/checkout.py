"""The user's own checkout as a working folder."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from planrun.config.layers import PROJECT_FILE
from planrun.engine.messages.values import SavedWork
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.repo import fast_forward, history, snapshot, trees
from planrun.repo.git import Git
from planrun.repo.snapshot import Snapshot
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.base import AttemptStart, Workdir, digests, set_aside
from planrun.store.locks import Lock


class CheckoutWorkdir(Workdir):
    """The user may be working here too, so nothing is reset, installed or deleted."""

    def __init__(self, ctx: EffectContext) -> None:
        super().__init__(ctx, ctx.checkout.root, 0)

    @property
    def base_environment(self) -> dict[str, str]:
        return dict(os.environ)

    def snapshot(self, base: str, leave: Collection[str] = ()) -> Snapshot:
        left = {*leave, *self._litter(), self.ctx.run.origin.plan}
        return snapshot.take(self.git, self.ctx.checkout.own_git_dir, base, left)

    def shows(self, commit: str) -> bool:
        """Whether the files here are exactly those of `commit`, the plan aside."""
        return self.snapshot(commit).tree == trees.tree_of(self.git, commit)

    def sole_writer(self, *, resuming: bool) -> AbstractContextManager[object]:
        lock = Lock.try_take(self.ctx.paths.checkout_lock(self.path))
        if lock is None and not resuming:
            raise PlanrunError(
                f"Another run has a task at work in {self.path}. Retry when it is done."
            )
        return lock or nullcontext()

    def begin_attempt(self, task: TaskRun, onto: str) -> AttemptStart:
        origin = self.ctx.run.origin
        fast_forward.require_branch(self.ctx.checkout, origin.base_branch)
        if work := task.work:
            return AttemptStart(work.base, work.conflicts, digests(self.path, work.theirs))
        theirs = [path for path in snapshot.dirty_paths(self.git) if path != origin.plan]
        if origin.in_place and (unclean := [path for path in theirs if path != PROJECT_FILE]):
            raise PlanrunError(
                f"An in-place task needs a clean tree, and {origin.checkout} has changes to "
                f"{', '.join(unclean[:8])}. Commit or remove them, then retry."
            )
        return AttemptStart(self.git("rev-parse", "HEAD"), theirs=digests(self.path, theirs))

    def parent_for_work(self, task: TaskRun, base: str) -> str:
        """Commits that a worker made here are the user's history now, and are never rewritten."""
        return history.resolve(self.git, "HEAD") or base

    def update_work(self, task: TaskRun, work: SavedWork, onto: str) -> SavedWork:
        """The checks will see the checkout as it is now, so it is saved again."""
        return self.save_work(task, work)[0]

    def prepare(self, commit: str, *, keep_outputs: bool = True) -> None:
        """The files are there already, and the packages are the user's."""

    @contextmanager
    def staged(self, commit: str, parent: str) -> Iterator[Git]:
        with trees.scratch_index(self.git) as (scratch, _):
            scratch("read-tree", commit)
            yield scratch

    def make_head(self, commit: str) -> bool:
        """Only a landing moves the user's HEAD."""
        return False

    @contextmanager
    def kept_clean(self, commit: str) -> Iterator[list[str]]:
        before, changed = self.snapshot(commit).tree, list[str]()
        yield changed
        differences = trees.changes(self.git, before, self.snapshot(commit).tree)
        changed += [change.path for change in differences if change.before]
        new = [change.path for change in differences if not change.before]
        origin = self.ctx.run.origin
        if origin.in_place:
            # The next task needs a clean tree. They may be the user's, so the run says where.
            set_aside(self.path, new, self.ctx.paths.set_aside(origin.id) / uuid4().hex[:6])
        elif new:
            self._litter_list.write_text(json.dumps([*self._litter(), *new]))

    @property
    def _litter_list(self) -> Path:
        key = self.ctx.task.key if self.ctx.task else ""
        name = sha256(key.encode(errors="replace")).hexdigest()[:12]
        return self.ctx.paths.run(self.ctx.run.origin.id) / f"litter-{name}.json"

    def _litter(self) -> list[str]:
        """The files that appeared during this task's checks, which it must not commit."""
        return list(json.loads(self._litter_list.read_text())) if self._litter_list.exists() else []
