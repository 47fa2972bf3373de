"""The files of a leased lane: the right commit, the lane's own packages, and nothing else."""

import os
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from planrun.engine.state import graph
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.repo import history, snapshot, trees
from planrun.repo.lane_worktree import copy_newer, remove
from planrun.repo.snapshot import Snapshot
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.base import digests, set_aside
from planrun.store.locks import Lock

_PACKAGE_FOLDERS = ("node_modules", ".venv", "venv")
_CACHES = {*snapshot.CACHE_FOLDERS, ".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}


class LaneFiles:
    """Making one leases a lane to the effect, or finds the lane that it has already."""

    def __init__(self, ctx: EffectContext) -> None:
        self.ctx, self.lane = ctx, ctx.lanes.lease(ctx.run, ctx.effect_id)
        self.tree, self.record = self.lane.tree(ctx.checkout), self.lane.record
        self.path, self.git = self.tree.path, self.tree.git

    def snapshot(self, base: str, leave: Collection[str] = ()) -> Snapshot:
        """Stores the files here, without those that setup made and nobody has changed."""
        if (own_git_dir := self.tree.own_git_dir) is None:
            raise PlanrunError(f"The lane {self.path} was deleted, or is no longer a worktree.")
        made = self.record.unignored
        as_made = (path for path, now in digests(self.path, made).items() if now == made[path])
        found = snapshot.take(self.git, own_git_dir, base, {*leave, *as_made})
        if found.unreadable:
            raise PlanrunError(
                f"The folder {self.path / found.unreadable[0]} cannot be read, so what it holds "
                "cannot be saved. Make it readable."
            )
        return found

    def reset(self, commit: str) -> None:
        """Checks `commit` out by force. The caller has saved whatever work was here."""
        self.lane.may_hold_work = False
        self.tree.reset(commit)

    def show(self, commit: str, *, keep_outputs: bool = True) -> None:
        """Leaves exactly `commit` here. Work that somebody left in the lane is saved first."""
        if self.tree.own_git_dir is None:
            if self.path.exists():
                set_aside(self.path, [""], self._aside / "broken")
            self.record.setup, self.record.outputs, self.record.builders = None, [], []
            self.record.installed, self.record.unignored = [], {}
            self.lane.save()
            # Git trips over a worktree that another git is half-way through registering.
            with Lock.take(self.ctx.paths.worktrees_lock):
                self.tree.create(commit)
        elif self.lane.may_hold_work:
            self._save_what_was_found()
        self.reset(commit)
        if self.record.inherited:
            self.record.inherited = False
            self.drop_packages_unless(self.record.packages)
            self.lane.save()
        if not keep_outputs:
            self.record.outputs, self.record.builders = [], []
        self.sweep()

    def sweep(self, *, aside: bool = False, builder: TaskRun | None = None) -> None:
        """Deletes the untracked files that are not the lane's own, or with `aside` moves them out.

        `builder` is a shell step, whose ignored files stay for its check and its dependants.
        """
        untracked = snapshot.untracked(self.git)
        strangers = self._strangers(untracked)
        if builder and (strangers or self.record.outputs):
            self.record.outputs += [p for p in strangers if not snapshot.is_cache_folder(p)]
            self.record.builders += [builder.key] if self.record.outputs else []
            self.lane.save()
            strangers = self._strangers(untracked)
        for path in strangers:
            if aside and not snapshot.is_cache_folder(path):
                set_aside(self.path, [path], self._aside)
            else:
                remove(self.path / path)
        if any(Path(path).name == ".gitignore" for path in strangers):
            # What it hid can be seen now.
            self.sweep(aside=aside, builder=builder)

    def fingerprint_packages(self) -> str:
        """A digest of the installed packages' file names, sizes and times."""
        digest = sha256()
        for top in self._package_folders():
            for folder, inner, names in os.walk(top):
                inner[:] = sorted(set(inner) - _CACHES)
                for path in (f"{folder}/{name}" for name in sorted(names)):
                    status = os.lstat(path)
                    digest.update(os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns}"))
        return digest.hexdigest()

    def drop_packages_unless(self, fingerprint: str | None) -> None:
        """Removes the installed packages if they have changed, so that setup installs them anew.

        Code that needs a package which no manifest lists would work in this lane and nowhere else.
        """
        if self.fingerprint_packages() != fingerprint:
            for folder in self._package_folders():
                remove(folder)
            self.record.setup = None
            self.lane.save()

    def gather_outputs(self, task: TaskRun) -> None:
        """Brings in what the tasks that this one follows built in other lanes."""
        others = [lane for lane in self.ctx.lanes.with_outputs() if lane is not self.lane]
        earlier = graph.with_dependencies(self.ctx.run, task.entry.needs) if others else set()
        for other in others:
            fresh = earlier.intersection(other.record.builders).difference(self.record.builders)
            if fresh:
                for path in list(other.record.outputs):
                    copy_newer(other.tree(self.ctx.checkout).path / path, self.path / path)
                self.record.outputs = sorted({*self.record.outputs, *other.record.outputs})
                self.record.builders += sorted(fresh)
                self.lane.save()

    @property
    def _aside(self) -> Path:
        return self.lane.folder / "set-aside" / f"{self.ctx.run.origin.id}-{self.ctx.effect_id}"

    def _package_folders(self) -> list[Path]:
        untracked = (self.path / path for path in snapshot.untracked(self.git))
        return sorted(path for path in untracked if path.name in _PACKAGE_FOLDERS)

    def _strangers(self, untracked: Collection[str]) -> list[str]:
        """The untracked paths that neither setup, `copy` nor a shell step of this run made."""
        known = {*self.record.installed, *self.record.outputs}
        folders = tuple(path for path in known if path.endswith("/"))
        strangers, mixed = [], False
        for path in untracked:
            is_folder = path.endswith("/")
            # Never a link, which could lead to the user's own packages.
            if is_folder and snapshot.is_dependency_folder(self.path, path):
                continue
            holds_known = is_folder and any(kept.startswith(path) for kept in known)
            if path in known or holds_known or path.startswith(folders):
                mixed |= path not in known or is_folder
            else:
                strangers.append(path)
        if mixed:
            # Git lists a folder with nothing tracked in it as one entry, whoever made its files.
            others = snapshot.outside(snapshot.addable(self.git), set(strangers))
            strangers += [path for path in others if path not in self.record.unignored]
        return strangers

    def _save_what_was_found(self) -> None:
        """A lane is left clean, so any change in it is somebody's work."""
        head = history.resolve(self.git, "HEAD")
        if head and (tree := self.snapshot(head).tree) != trees.tree_of(self.git, head):
            found = history.commit_tree(self.git, tree, "Found in a lane\n", head, sign=False)
            self.ctx.keep(f"found/{found[:12]}", found)
