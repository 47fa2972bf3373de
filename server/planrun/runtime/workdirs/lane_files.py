"""The files of a leased lane: the right commit, the lane's own packages, and nothing else."""

from collections.abc import Collection, Iterable
from pathlib import Path

from planrun.engine.messages.kept import KeptCause
from planrun.engine.state import graph
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.repo import history, trees, untracked
from planrun.repo.files import copy_out, is_a_folder, move_out, prune, remove
from planrun.repo.git import Git
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.packages import lane_packages
from planrun.runtime.selection.by_name import named_files
from planrun.runtime.selection.keeping import keep_files, name_files
from planrun.runtime.selection.rules import NESTED_REPOSITORY, Selection, select
from planrun.runtime.workdirs import lane_git
from planrun.store.locks import Lock


class LaneFiles:
    """Making one leases a lane to the effect, or finds the lane that it has already."""

    def __init__(self, ctx: EffectContext) -> None:
        self.ctx, self.lane = ctx, ctx.lanes.lease(ctx.run, ctx.effect_id)
        self.tree, self.record = self.lane.tree(ctx.checkout), self.lane.record
        self.path = self.tree.path

    @property
    def git(self) -> Git:
        return self.tree.git

    def snapshot(self, base: str, leave: Collection[str] = ()) -> Selection:
        """Stores the files here, without those that were put here and nobody has changed."""
        if not self.tree.exists:
            raise PlanrunError(f"The lane {self.path} was deleted, or is no longer a worktree.")
        ctx, record = self.ctx, self.record
        built = dict.fromkeys(record.take_stock(self.git), "an earlier shell step made it")
        keep_files(ctx, "left-out", built, self.path, ctx.kept, copy_out)
        # A task may commit what setup or a step has made, such as a lock file.
        placed = record.unchanged(self.path) - named_files(ctx).difference(record.copied)
        leave = {*leave, *placed}
        own = self.tree.own_git_dir
        found = select(ctx, self.git, own, base, leave=leave, copied=record.copied)
        if found.new.unreadable:
            raise PlanrunError(
                f"The folder {self.path / found.new.unreadable[0]} cannot be read, so what it "
                "holds cannot be saved. Make it readable."
            )
        if is_a_folder(self.path / ".git") and not self.tree.private.is_a_mount_point:
            found.left_out[".git"] = NESTED_REPOSITORY
        return found

    def reset(self, commit: str) -> None:
        """Checks `commit` out by force. The caller has saved whatever work was here."""
        self.lane.may_hold_work = False
        self.tree.reset(commit, self.record.not_to_add)

    def renew_private_git(self, head: str) -> None:
        """Writes the git that commands see afresh, at `head`, and touches no file of the lane."""
        self.tree.private.rewrite(head, self.record.not_to_add)

    def show(self, commit: str, *, keep_outputs: bool = True) -> None:
        """Leaves exactly `commit` here. Work that somebody left in the lane is saved first."""
        if not self.tree.exists:
            if self.path.exists():
                broken = {self.path.name: "its folder was no longer a worktree"}
                keep_files(self.ctx, "found", broken, self.path.parent, self.ctx.kept, move_out)
            self.record.forget_files()
            self.lane.save()
            # Git trips over a worktree that another git is half-way through registering.
            with Lock.take(self.ctx.paths.worktrees_lock):
                self.tree.create(commit)
        elif self.lane.may_hold_work and (head := self._last_shown()):
            # A lane is left clean, so any change in it is somebody's work.
            self.save_changes("found", head)
        was_unwatched = self.lane.may_hold_work or self.record.inherited
        self.reset(commit)
        if was_unwatched:
            lane_packages.drop_unless(self.lane, self.git, self.record.packages)
        if drops_outputs := self.record.inherited or (self.record.built and not keep_outputs):
            self.record.inherited, self.record.built, self.record.builders = False, {}, []
        self.sweep()
        if drops_outputs:
            self.lane.save()  # Only now, or after a kill they would pass for somebody's files.

    def _last_shown(self) -> str | None:
        return None if self.tree.was_never_filled else history.resolve(self.git, "HEAD")

    def save_changes(self, cause: KeptCause, head: str) -> None:
        """Keeps and names all that differs from the commit `head`, before it is cleared away."""
        found = self.snapshot(head)
        changes = trees.changes(self.git, head, found.tree)
        if changes and not self.tree.is_own_merge(found.tree):
            commit = history.commit_tree(
                self.git, found.tree, "Found in a lane\n", head, sign=False
            )
            ref = self.ctx.keep(f"found/{commit[:12]}", commit)
            name_files(self.ctx, cause, {change.path: "" for change in changes}, ref)
        lane_git.keep_history(self.ctx, self.tree, head, found, "found")
        self.keep_left_out(found, cause)

    def keep_left_out(
        self, found: Selection, cause: KeptCause = "left-out", builder: TaskRun | None = None
    ) -> None:
        """Keeps the files that `found` lacks outside the lane.

        `builder` is a shell step, whose files also stay here for its check and its dependants.
        """
        record = self.record
        own = {*found.leaks, *found.new.repositories, ".git", *record.copied}
        staying = [p for p in found.left_out if p not in own and (builder or p in record.built)]
        staying += [path for path in found.new.files if builder and path.endswith("/")]
        leaving = set(found.left_out).difference(staying)

        def transfer(root: Path, _: Iterable[str], into: Path) -> None:
            copy_out(root, staying, into)
            move_out(root, leaving, into)

        keep_files(self.ctx, cause, found.left_out, self.path, self.ctx.kept, transfer)
        if staying or (builder and record.built):
            record.built |= untracked.stamps(self.path, staying)
            record.builders += [builder.key] if builder else []
            self.lane.save()

    def sweep(self, found: untracked.Untracked | None = None) -> bool:
        """Deletes the caches and untracked files that setup, `copy` and shell steps did not make.

        The caller has kept whatever was somebody's work. Says whether there were any.
        """
        found, placed = found or untracked.survey(self.git), self.record.placed
        litter = [*found.files, *found.repositories, *found.folders_of("cache")]
        litter = [path for path in litter if path not in placed]
        for path in litter:
            remove(self.path / path)
        prune(self.path, litter, placed)
        return bool(litter)

    def gather_outputs(self, task: TaskRun) -> None:
        """Brings in what the tasks that this one follows built in other lanes."""
        others = [lane for lane in self.ctx.lanes.with_outputs() if lane is not self.lane]
        earlier = graph.with_dependencies(self.ctx.run, task.entry.needs) if others else set()
        for other in others:
            fresh = earlier.intersection(other.record.builders).difference(self.record.builders)
            if fresh:
                source, built = other.tree(self.ctx.checkout).path, list(other.record.built)
                newer = [p for p in built if _written_at(source / p) > _written_at(self.path / p)]
                copy_out(source, newer, self.path)
                self.record.built |= untracked.stamps(self.path, built)
                self.record.builders += sorted(fresh)
                self.lane.save()


def _written_at(file: Path) -> int:
    try:
        return file.lstat().st_mtime_ns
    except OSError:
        return -1
