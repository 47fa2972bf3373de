"""The user's own checkout as a working folder."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from planrun.config.layers import PROJECT_FILE
from planrun.engine.messages.values import SavedWork
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.repo import history, snapshot, trees, untracked
from planrun.repo.files import digests, move_out
from planrun.repo.git import Git
from planrun.repo.landing import fast_forward
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.ignored_at_start import add_ignored_since, ignored_at_start
from planrun.runtime.selection.keeping import keep_files
from planrun.runtime.selection.rules import Rules, Selection, select
from planrun.runtime.workdirs import checkout_leftovers, users_files
from planrun.runtime.workdirs.abandoned_work import require_none_in_the_way
from planrun.runtime.workdirs.base import (
    AttemptStart,
    Staged,
    Workdir,
    hidden_change,
    keep_tree,
)
from planrun.runtime.workdirs.stale_bytecode import remove_stale_bytecode
from planrun.store.atomic_write import write_atomically
from planrun.store.locks import Lock


class CheckoutWorkdir(Workdir):
    """The user may be working here too, so no file of theirs is reset or deleted."""

    def __init__(self, ctx: EffectContext) -> None:
        super().__init__(ctx, ctx.checkout.root, 0)

    @property
    def git(self) -> Git:
        return Git(self.path)

    @property
    def base_environment(self) -> dict[str, str]:
        return dict(os.environ)

    def snapshot(self, base: str, leave: Collection[str] = ()) -> Selection:
        ctx = self.ctx
        left = {*leave, *self._recall("litter"), *ignored_at_start(ctx), ctx.run.origin.plan}
        left.update(ctx.run.origin.plan_links)
        return select(ctx, self.git, ctx.checkout.own_git_dir, base, leave=left)

    def shows(self, commit: str) -> bool:
        """Whether the files here are exactly those of `commit`, the plan aside."""
        found = self.snapshot(commit)
        return not found.leaks and found.tree == trees.tree_of(self.git, commit)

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
        require_none_in_the_way(self.ctx)
        there = checkout_leftovers.untracked_stamps(self.ctx)
        users_own = add_ignored_since(self.ctx, there) if task.work is None else set()
        if task.spec.kind == "agent":
            users_files.back_up(self.ctx, there)
        if work := task.work:
            theirs_now = digests(self.path, work.theirs)
            return AttemptStart(work.base, work.conflicts, theirs_now, untracked=there)
        plan = (origin.plan, *origin.plan_links)
        theirs = [path for path in snapshot.dirty_paths(self.git) if path not in plan]
        unfit = Rules(self.ctx, self.git, "HEAD", [p for p in theirs if p in there]).reasons()
        theirs = [p for p in theirs if not (p in unfit and untracked.is_under(p, users_own))]
        if origin.in_place and (unclean := [p for p in theirs if p not in (PROJECT_FILE, *unfit)]):
            raise PlanrunError(
                f"An in-place task needs a clean tree, and {origin.checkout} has changes to "
                f"{', '.join(unclean[:8])}. Commit or remove them, then retry."
            )
        self._remember("overlooked", checkout_leftovers.overlooked_versions(self.ctx))
        head = self.git("rev-parse", "HEAD")
        return AttemptStart(head, theirs=digests(self.path, theirs), untracked=there)

    def agents_environment(self) -> dict[str, str]:
        return checkout_leftovers.ignoring_the_users_files(self.ctx, self.environment())

    def save_work(self, task: TaskRun, like: SavedWork) -> tuple[SavedWork, Selection]:
        """Commits that a worker made here are the user's history now, and are never rewritten."""
        parent = history.resolve(self.git, "HEAD") or like.base
        found = self.snapshot(parent, like.theirs)
        return keep_tree(self.ctx, task, found.tree, replace(like, parent=parent)), found

    def objection(self, start: AttemptStart, saved: SavedWork) -> str:
        # With no record, an earlier release began the task, and the flags may be the user's.
        is_known, theirs = self._record("overlooked").exists(), self._recall("overlooked")
        hidden = checkout_leftovers.hidden_changes(self.ctx, theirs, saved.commit)
        leak = checkout_leftovers.leak_in_own_commits(self.ctx, start.base, saved.parent)
        stash = users_files.keep_dropped_stashes(self.ctx)
        return leak or stash or hidden_change(hidden if is_known else [])

    def end_attempt(self, task: TaskRun, start: AttemptStart, found: Selection, saved: str) -> None:
        if start.untracked is not None:
            checkout_leftovers.keep_left_out(self.ctx, task, start, found, saved)

    def update_work(self, task: TaskRun, work: SavedWork, onto: str) -> SavedWork:
        """The checks will see the checkout as it is now, so it is saved again."""
        return self.save_work(task, work)[0]

    def prepare(self, commit: str, *, keep_outputs: bool = True) -> None:
        """The files are there already, and the packages are the user's."""

    @contextmanager
    def staged(self, commit: str, parent: str) -> Iterator[Staged]:
        with trees.scratch_index(self.git) as (scratch, _):
            scratch("read-tree", commit)
            yield Staged(scratch.env, lambda: snapshot.staged_besides(scratch, commit))

    def make_head(self, commit: str) -> bool:
        """Only a landing moves the user's HEAD."""
        return False

    @contextmanager
    def kept_clean(self, commit: str) -> Iterator[list[str]]:
        remove_stale_bytecode(self.git)
        before, changed = self.snapshot(commit), list[str]()
        yield changed
        after = self.snapshot(commit)
        differences = trees.changes(self.git, before.tree, after.tree)
        changed += [change.path for change in differences if change.before]
        new = dict.fromkeys((change.path for change in differences if not change.before), "")
        ctx, origin = self.ctx, self.ctx.run.origin
        if origin.in_place:
            # The next task needs a clean tree. They may be the user's, so the run says where.
            fresh = [path for path in after.left_out if path not in before.left_out]
            ignored = untracked.ignore_rules(self.git, fresh) if fresh else {}
            new |= {path: "" for path in fresh if path not in ignored and path not in after.leaks}
            keep_files(ctx, "check", new, self.path, ctx.paths.set_aside(origin.id), move_out)
        elif new:
            self._remember("litter", self._recall("litter") | new)

    def _remember(self, name: str, files: dict[str, str]) -> None:
        """For all of this task's attempts. `litter` appeared in its checks, and is not its work."""
        write_atomically(self._record(name), json.dumps(files).encode())

    def _recall(self, name: str) -> dict[str, str]:
        stored = json.loads(self._record(name).read_text()) if self._record(name).exists() else {}
        return stored if isinstance(stored, dict) else dict.fromkeys(stored, "")

    def _record(self, name: str) -> Path:
        key = self.ctx.task.key if self.ctx.task else ""
        task = sha256(key.encode(errors="replace")).hexdigest()[:12]
        return self.ctx.paths.run(self.ctx.run.origin.id) / f"{name}-{task}.json"
