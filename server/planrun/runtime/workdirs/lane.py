"""A lane as a working folder."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block, CheckResult, SavedWork
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.state.run import TaskRun
from planrun.repo import history
from planrun.repo.git import Git
from planrun.repo.snapshot import Snapshot
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.base import AttemptStart, Workdir, attempt_name
from planrun.runtime.workdirs.lane_files import LaneFiles
from planrun.runtime.workdirs.merging import merged, rebase
from planrun.runtime.workdirs.setup import set_up
from planrun.workers.process.environment import lane_environment


class LaneWorkdir(Workdir):
    """A worktree of planrun's own, which it may reset once the work in it is saved."""

    def __init__(self, ctx: EffectContext) -> None:
        self.files = LaneFiles(ctx)
        super().__init__(ctx, self.files.path, self.files.lane.number)

    @cached_property
    def base_environment(self) -> dict[str, str]:
        return lane_environment(os.environ, Path(self.ctx.run.origin.home), self.path)

    def snapshot(self, base: str, leave: Collection[str] = ()) -> Snapshot:
        return self.files.snapshot(base, leave)

    def begin_attempt(self, task: TaskRun, onto: str) -> AttemptStart | fx.Blocked:
        """An agent finds its earlier work here, uncommitted. A shell step always starts afresh."""
        by_agent = task.spec.kind == "agent"
        earlier = task.work if by_agent else None
        if earlier and earlier.parent != onto:
            earlier = rebase(self.files, task, earlier, onto)
        commit = earlier.commit if earlier else onto
        self.files.show(commit)
        self.files.gather_outputs(task)
        # If the task's own changes broke the setup, its worker is the one to mend that.
        if (failed := set_up(self, self.files, commit)) and not earlier:
            return fx.Blocked(Block("trouble", describe_failure(failed), failed.output))
        if earlier:
            self.git("reset", "--quiet", "--mixed", onto)
        installed = self.files.fingerprint_packages() if by_agent else None
        return AttemptStart(onto, earlier.conflicts if earlier else (), packages=installed)

    def parent_for_work(self, task: TaskRun, base: str) -> str:
        """A worker's own commits are squashed into its work, and kept under a ref as well."""
        head = base if self.files.tree.stands_at(base) else history.resolve(self.git, "HEAD")
        if head and head != base:
            self.ctx.keep(f"commits/{attempt_name(task)}-{head[:12]}", head)
        return base

    def end_attempt(
        self, task: TaskRun, start: AttemptStart, saved: SavedWork, found: Snapshot
    ) -> str | None:
        shelved = self.files.tree.shelve_submodule_changes()
        self.files.reset(saved.commit)
        # What an agent put in ignored paths is not in the commit, so no check may lean on it.
        builder = task if task.spec.shell and not found.repositories else None
        self.files.sweep(aside=True, builder=builder)
        if start.packages:
            self.files.drop_packages_unless(start.packages)
        if not shelved:
            return None
        return (
            f"It changed the submodule {shelved[0]}, which no commit here can hold. "
            f"The changes are in that submodule's stash, in {self.path}."
        )

    def update_work(self, task: TaskRun, work: SavedWork, onto: str) -> SavedWork:
        if not self.ctx.run.in_checkout(task):
            return work if work.parent == onto else rebase(self.files, task, work, onto)
        # It was made in the checkout, on top of commits that are the user's history now.
        if history.is_ancestor(self.ctx.git, onto, work.base):
            return work
        both = merged(self.files, onto, work.parent)
        return replace(rebase(self.files, task, work, both), base=onto)

    def prepare(self, commit: str, *, keep_outputs: bool = True) -> CheckResult | None:
        self.files.show(commit, keep_outputs=keep_outputs)
        return set_up(self, self.files, commit)

    @contextmanager
    def staged(self, commit: str, parent: str) -> Iterator[Git]:
        self.git("reset", "--quiet", "--soft", parent)
        yield self.git
        self.files.sweep()

    def make_head(self, commit: str) -> bool:
        self.files.reset(commit)
        return True

    @contextmanager
    def kept_clean(self, commit: str) -> Iterator[list[str]]:
        tree = self.files.tree
        index = tree.read_index()
        changed: list[str] = []
        yield changed
        # Unlike `diff`, this also lists an edit that a filter or a line-end rule would undo.
        touched = self.git("diff-index", "--name-only", commit, "--")
        if touched or not tree.stands_at(commit) or tree.read_index() != index:
            changed += self.git.paths("diff", "--name-only", "-z", "--no-renames", commit, "--")
            self.files.reset(commit)
        self.files.sweep()

    @property
    def shows_only_the_commit(self) -> bool:
        return not self.files.record.outputs
