"""A lane as a working folder."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from planrun.config.projects.model import Detected
from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block, CheckResult, SavedWork
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.state.run import TaskRun
from planrun.repo import history, trees, untracked
from planrun.repo.git import Git
from planrun.repo.lanes.lane_worktree import LaneTree
from planrun.runtime.detection import detect_among
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.packages import lane_packages
from planrun.runtime.selection.keeping import name_files
from planrun.runtime.selection.rules import Selection
from planrun.runtime.test_files import is_source
from planrun.runtime.workdirs import lane_git
from planrun.runtime.workdirs.base import (
    AttemptStart,
    Staged,
    Workdir,
    attempt_name,
    hidden_change,
    keep_tree,
)
from planrun.runtime.workdirs.lane_files import LaneFiles
from planrun.runtime.workdirs.merging import merged, rebase
from planrun.runtime.workdirs.setup import set_up
from planrun.workers.process.environment import lane_environment
from planrun.workers.process.handle import Command


class LaneWorkdir(Workdir):
    """A worktree of planrun's own, which it may reset once the work in it is saved."""

    def __init__(self, ctx: EffectContext) -> None:
        self.files = LaneFiles(ctx)
        super().__init__(ctx, self.files.path, self.files.lane.number)

    @property
    def git(self) -> Git:
        return self.files.git

    @property
    def lane(self) -> LaneTree:
        return self.files.tree

    @cached_property
    def base_environment(self) -> dict[str, str]:
        env = lane_environment(os.environ, Path(self.ctx.run.origin.home), self.path)
        env = self.files.tree.outer_config.in_force(env)
        # Without its `.git`, git would look further up, and might find a repository of the user's.
        return {**env, "GIT_CEILING_DIRECTORIES": str(self.path.parent)}

    def detect(self) -> Detected:
        paths, home = self.git.paths("ls-files", "-z"), Path(self.ctx.run.origin.home)
        return detect_among(paths, self.path, home, self.base_environment["PATH"])

    @property
    def inner_packages(self) -> list[Path]:
        # During setup, one project's Python must not make another's virtualenv.
        made = self.files.record.made if self.files.record.setup else ()
        return [self.path / p for p in sorted(made) if p.endswith(("/.venv/", "/node_modules/"))]

    def shell(self, script: str, timeout_s: float | None, **env: str) -> Command:
        """Projects' scripts install hooks with `cp x .git/hooks`, which fails in a worktree.

        For agents `.git` stays a file, which is what their sandboxes expect of a worktree.
        """
        self.files.tree.private.show_as_a_folder()
        return super().shell(script, timeout_s, **env)

    def snapshot(self, base: str, leave: Collection[str] = ()) -> Selection:
        return self.files.snapshot(base, leave)

    def begin_attempt(self, task: TaskRun, onto: str) -> AttemptStart | fx.Blocked:
        """An agent finds its earlier work here, uncommitted. A shell step always starts afresh."""
        earlier = task.work if task.spec.kind == "agent" else None
        start, failed = self.lay_out(task, earlier, onto)
        # If the task's own changes broke the setup, its worker is the one to mend that.
        if failed and not earlier:
            return fx.Blocked(Block("trouble", describe_failure(failed), failed.output))
        return start

    def lay_out(
        self, task: TaskRun, earlier: SavedWork | None, onto: str
    ) -> tuple[AttemptStart, CheckResult | None]:
        """Shows `earlier` as uncommitted changes to `onto`. Also gives a setup that failed."""
        if earlier and earlier.parent != onto:
            earlier = rebase(self.files, task, earlier, onto)
        commit = earlier.commit if earlier else onto
        self.files.show(commit)
        self.files.gather_outputs(task)
        failed = set_up(self, self.files, commit)
        if earlier:
            self.git("reset", "--quiet", "--mixed", onto)
            self.files.renew_private_git(onto)
        start = AttemptStart(
            onto,
            earlier.conflicts if earlier else (),
            packages=lane_packages.fingerprint(self.git),
            untracked=self.files.tree.submodule_changes(),
        )
        return start, failed

    def save_work(self, task: TaskRun, like: SavedWork) -> tuple[SavedWork, Selection]:
        """A worker's own commits are squashed into its work."""
        found = self.snapshot(like.base)
        parent = lane_git.starting_point(self.files.tree, like.base, found.tree)
        return keep_tree(self.ctx, task, found.tree, replace(like, parent=parent)), found

    def objection(self, start: AttemptStart, saved: SavedWork) -> str:
        if submodules := self._changed_submodules(start):
            return (
                f"It changed the submodule {submodules[0]}, which no commit here can hold. "
                f"The changes are in that submodule's stash, in {self.path}."
            )
        flagged = self.files.tree.private.overlooked()
        changes = trees.changes(self.git, saved.parent, saved.commit) if flagged else []
        return hidden_change([change.path for change in changes if change.path in flagged])

    def _changed_submodules(self, start: AttemptStart) -> list[str]:
        changes = self.files.tree.submodule_changes()
        return sorted({changes[path] for path in changes if path not in (start.untracked or ())})

    def end_attempt(self, task: TaskRun, start: AttemptStart, found: Selection, saved: str) -> None:
        files = self.files
        for submodule in self._changed_submodules(start):
            files.tree.stash_in(submodule)
        lane_git.keep_history(self.ctx, files.tree, start.base, found, attempt_name(task))
        files.keep_left_out(found, builder=task if task.spec.shell else None)
        files.reset(saved)
        left = untracked.survey(self.git)
        if not files.sweep(left) and start.packages == lane_packages.fingerprint(self.git, left):
            return
        if start.packages and (
            removed := lane_packages.drop_unless(files.lane, self.git, start.packages)
        ):
            (self.ctx.folder / "packages").write_bytes(os.fsencode("\0".join(removed)))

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
        self.files.renew_private_git(parent)
        yield Staged({}, partial(self.files.tree.private.staged_besides, commit))
        self.files.reset(commit)
        self._clear_up(untracked.survey(self.git))

    def make_head(self, commit: str) -> bool:
        self.files.reset(commit)
        return True

    @contextmanager
    def kept_clean(self, commit: str) -> Iterator[list[str]]:
        changed: list[str] = []
        yield changed
        files, found = self.files, untracked.survey(self.git)
        # Unlike `diff`, this also lists an edit that a filter or a line-end rule would undo.
        if touched := self.git("diff-index", "--name-only", commit, "--"):
            changed += self.git.paths("diff", "--name-only", "-z", "--no-renames", commit, "--")
        written = [path for path in found.files if path not in files.record.placed]
        written = [path for path in written if is_source(path) or path.endswith(".md")]
        if changed or (written and len(untracked.ignore_rules(self.git, written)) < len(written)):
            # It may have been a person, and not the check.
            files.save_changes("check", commit)
        if touched:
            files.reset(commit)
        else:
            files.renew_private_git(commit)
        self._clear_up(found)

    def _clear_up(self, found: untracked.Untracked) -> None:
        """After a check or a hook, which may well bring what setup made up to date."""
        record, packages = self.files.record, lane_packages.fingerprint(self.git, found)
        self.files.sweep(found)
        if record.restamp(self.path) or record.packages != packages:
            record.packages = packages
            self.files.lane.save()

    @property
    def shows_only_the_commit(self) -> bool:
        return not self.files.record.built
