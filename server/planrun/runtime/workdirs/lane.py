"""A lane as a working folder."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block, CheckResult, SavedWork
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.state.run import TaskRun
from planrun.repo import history, trees, untracked
from planrun.repo.git import Git
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.keeping import name_files
from planrun.runtime.selection.rules import Selection
from planrun.runtime.workdirs import lane_git, lane_packages
from planrun.runtime.workdirs.base import AttemptStart, Staged, Workdir, attempt_name, hidden_change
from planrun.runtime.workdirs.lane_files import LaneFiles
from planrun.runtime.workdirs.merging import merged, rebase
from planrun.runtime.workdirs.setup import set_up
from planrun.workers.process.environment import lane_environment


class LaneWorkdir(Workdir):
    """A worktree of planrun's own, which it may reset once the work in it is saved."""

    def __init__(self, ctx: EffectContext) -> None:
        self.files = LaneFiles(ctx)
        super().__init__(ctx, self.files.path, self.files.lane.number)

    @property
    def git(self) -> Git:
        return self.files.git

    @cached_property
    def base_environment(self) -> dict[str, str]:
        env = lane_environment(os.environ, Path(self.ctx.run.origin.home), self.path)
        # Without its `.git`, git would look further up, and might find a repository of the user's.
        return {**env, "GIT_CEILING_DIRECTORIES": str(self.path.parent)}

    def snapshot(self, base: str, leave: Collection[str] = ()) -> Selection:
        return self.files.snapshot(base, leave)

    def begin_attempt(self, task: TaskRun, onto: str) -> AttemptStart | fx.Blocked:
        """An agent finds its earlier work here, uncommitted. A shell step always starts afresh."""
        earlier = task.work if task.spec.kind == "agent" else None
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
            self.files.tree.private.rewrite(onto, self.files.record.copied)
        installed = lane_packages.fingerprint(self.git)
        return AttemptStart(onto, earlier.conflicts if earlier else (), packages=installed)

    def parent_for_work(self, task: TaskRun, base: str) -> str:
        """A worker's own commits are squashed into its work."""
        return base

    def end_attempt(self, task: TaskRun, start: AttemptStart, found: Selection, saved: str) -> str:
        files, problem = self.files, ""
        if flagged := files.tree.private.overlooked():
            changed = (change.path for change in trees.changes(self.git, start.base, found.tree))
            problem = hidden_change([path for path in changed if path in flagged])
        if shelved := files.tree.shelve_submodule_changes():
            problem = (
                f"It changed the submodule {shelved[0]}, which no commit here can hold. "
                f"The changes are in that submodule's stash, in {self.path}."
            )
        lane_git.keep_history(self.ctx, files.tree, start.base, found, attempt_name(task))
        files.keep_left_out(found, builder=task if task.spec.shell else None)
        files.reset(saved)
        files.sweep()
        if start.packages and (
            removed := lane_packages.drop_unless(files.lane, self.git, start.packages)
        ):
            (self.ctx.folder / "packages").write_bytes(os.fsencode("\0".join(removed)))
        return problem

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

    def name_missing_packages(self, task: TaskRun) -> None:
        for number in task.effect_ids:
            record = self.ctx.paths.effect_folder(self.ctx.run.origin.id, number) / "packages"
            removed = os.fsdecode(record.read_bytes()).split("\0") if record.exists() else []
            missing = {f"{path}/" for path in removed if not os.path.lexists(self.path / path)}
            outermost = (p for p in missing if missing.isdisjoint(untracked.folders_above(p)))
            name_files(self.ctx, "packages", {path[:-1]: "" for path in outermost}, "")
            record.unlink(missing_ok=True)

    @contextmanager
    def staged(self, commit: str, parent: str) -> Iterator[Staged]:
        private = self.files.tree.private
        private.rewrite(parent, self.files.record.copied)
        yield Staged({}, partial(private.staged_besides, commit))
        self.files.reset(commit)
        self._clear_up()

    def make_head(self, commit: str) -> bool:
        self.files.reset(commit)
        return True

    @contextmanager
    def kept_clean(self, commit: str) -> Iterator[list[str]]:
        changed: list[str] = []
        yield changed
        # Unlike `diff`, this also lists an edit that a filter or a line-end rule would undo.
        if self.git("diff-index", "--name-only", commit, "--"):
            changed += self.git.paths("diff", "--name-only", "-z", "--no-renames", commit, "--")
            if changed:
                # It may have been a person, and not the check.
                self.files.save_changes("check", commit)
            self.files.reset(commit)
        else:
            self.files.tree.private.rewrite(commit, self.files.record.copied)
        self._clear_up()

    def _clear_up(self) -> None:
        """After a check or a hook, which may well bring a file of setup's up to date."""
        self.files.sweep()
        if self.files.record.restamp(self.path):
            self.files.lane.save()

    @property
    def shows_only_the_commit(self) -> bool:
        return not self.files.record.built
