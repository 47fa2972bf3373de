"""A lane, made ready for one effect: the right commit, its own packages, and nothing else."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from planrun.engine.state import graph
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.repo import history, refs, snapshot, trees
from planrun.repo.git import Git, GitError
from planrun.repo.lane_worktree import copy_newer, remove
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.lane_pool import Trust
from planrun.runtime.workdirs import packages
from planrun.runtime.workdirs.base import Workdir
from planrun.store.locks import Lock
from planrun.workers.process.environment import lane_environment


class LaneWorkdir(Workdir):
    def __init__(self, ctx: EffectContext) -> None:
        self.lane = ctx.lanes.lease(ctx.run, ctx.effect_id)
        self.tree = self.lane.tree(ctx.checkout)
        self.record = self.lane.record
        super().__init__(ctx, self.tree.path, self.lane.number)

    @property
    def base_environment(self) -> dict[str, str]:
        if not self.lane.environment:
            home = Path(self.ctx.run.origin.home)
            self.lane.environment = lane_environment(os.environ, home, self.path)
        return self.lane.environment

    def contents(self, base: str, leave: Collection[str] = ()) -> snapshot.Contents:
        own_git_dir = self.tree.own_git_dir
        if own_git_dir is None:
            raise PlanrunError(f"The lane {self.path} was deleted, or is no longer a worktree.")
        left, indexed = {*leave, *self._still_as_made()}, self.stands_at == base
        contents = snapshot.contents(self.git, own_git_dir, base, left, indexed=indexed)
        if hidden := contents.found.unreadable:
            raise PlanrunError(
                f"The folder {self.path / hidden[0]} cannot be read, so what it holds cannot be "
                "saved. Make it readable."
            )
        return contents

    @property
    def stands_at(self) -> str | None:
        """The commit in its index and HEAD, if no git has touched them since it was put there."""
        commit, stamp = self.lane.checked_out or (None, None)
        return commit if stamp is not None and stamp == self.tree.stamp() else None

    def reset(self, commit: str) -> None:
        self.tree.reset(commit)
        self.lane.checked_out = commit, self.tree.stamp()

    def vouch(self) -> None:
        """Nothing has run here since it was last cleaned, so the next `show` need not look."""
        self.lane.trust = Trust.CLEAN

    def show(self, commit: str, *, keep_outputs: bool = True) -> None:
        if self.lane.trust is Trust.CLEAN:
            self.lane.trust = Trust.SAVED
            if keep_outputs or not self.record.outputs:
                written = self._step_to(commit)
                if written is not None:
                    if any(os.path.basename(path) == ".gitignore" for path in written):
                        self.sweep()
                    return
        if self.tree.own_git_dir is None:
            if self.path.exists():
                self.set_aside([""], self._aside / "broken")
            self.record.setup, self.record.outputs, self.record.builders = None, [], []
            self.record.installed, self.record.unignored = [], {}
            self.lane.save()
            # Git trips over a worktree that another git is half-way through registering.
            with Lock.take(self.ctx.paths.worktrees_lock):
                self.tree.create(commit)
        elif self.lane.trust is Trust.NONE:
            self._save_what_was_found()
        self.lane.trust = Trust.SAVED
        self.reset(commit)
        if self.record.inherited:
            self.record.inherited = False
            self.drop_packages_unless(self.record.packages)
            self.lane.save()
        if not keep_outputs:
            self.record.outputs, self.record.builders = [], []
        self.sweep()

    def show_saved(self, commit: str, found: snapshot.Survey) -> Collection[str]:
        """For the commit that was just made of what was `found` here. Gives what is untracked.

        Git writes the changed files anew, so that a check sees them as any checkout would.
        """
        self.lane.trust = Trust.SAVED
        if found.gone or self._step_to(commit, found.touched) is None:
            self.reset(commit)
        elif not found.untracked:
            return ()
        return snapshot.untracked(self.git)

    def sweep(
        self,
        untracked: Collection[str] | None = None,
        *,
        aside: bool = False,
        builder: TaskRun | None = None,
    ) -> None:
        """`builder` is a shell step, whose ignored files stay for its check and its dependants."""
        untracked = snapshot.untracked(self.git) if untracked is None else untracked
        strangers = self._strangers(untracked)
        if builder and (strangers or self.record.outputs):
            self.record.outputs += [p for p in strangers if not snapshot.is_cache_folder(p)]
            self.record.builders += [builder.key] if self.record.outputs else []
            self.lane.save()
            strangers = self._strangers(untracked)
        for path in strangers:
            if aside and not snapshot.is_cache_folder(path):
                self.set_aside([path], self._aside)
            else:
                remove(self.path / path)

    def drop_packages_unless(self, fingerprint: str | None) -> None:
        """Code that needs a package which no manifest lists works in this lane and nowhere else."""
        if packages.fingerprint(self.git) != fingerprint:
            for folder in packages.folders(self.git):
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
    def shows_only_the_commit(self) -> bool:
        return not self.record.outputs

    @contextmanager
    def staged(self, commit: str, parent: str) -> Iterator[Git]:
        self.git("reset", "--quiet", "--soft", parent)
        yield self.git

    @contextmanager
    def kept_clean(self, commit: str) -> Iterator[list[str]]:
        changed: list[str] = []
        yield changed
        found = snapshot.survey(self.git) if self.stands_at == commit else None
        if found and not found.touched and not found.gone:
            self.sweep(found.untracked)
        else:
            changed += snapshot.changed_tracked(self.git, commit)
            self.show(commit)

    @property
    def _aside(self) -> Path:
        return self.lane.folder / "set-aside" / f"{self.ctx.run.origin.id}-{self.ctx.effect_id}"

    def _step_to(self, commit: str, touched: Collection[str] = ()) -> set[str] | None:
        """Spares the walk of a whole checkout. Gives the files that it wrote, or None if it cannot.

        A removal may be half of a file turning into a folder, or of a change in a name's case.
        """
        if (now := self.stands_at) is None:
            return None
        if now == commit and not touched:
            return set()
        changes = trees.changes(self.ctx.git, now, commit)
        paths = {*touched, *(change.path for change in changes)}
        plain = all(change.after and change.after.mode != trees.SUBMODULE for change in changes)
        if not plain or len(paths) > snapshot.MOST_NAMED or ".gitmodules" in paths:
            return None
        try:
            self.tree.step(commit, paths)
        except GitError:
            # As for a file that a sparse checkout leaves out.
            return None
        self.lane.checked_out = commit, self.tree.stamp()
        return paths

    def _still_as_made(self) -> list[str]:
        now = self.digests(self.record.unignored)
        return [path for path, digest in self.record.unignored.items() if now[path] == digest]

    def _strangers(self, untracked: Collection[str]) -> list[str]:
        """What lies here that is neither in the commit nor the lane's own."""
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
            own, swept = set(self.record.unignored), tuple(strangers)
            strangers += [
                path
                for path in snapshot.addable(self.git)
                if path not in own and not _within(path, swept)
            ]
        return strangers

    def _save_what_was_found(self) -> None:
        """A lane is left clean, so any change in it is somebody's work."""
        head = history.resolve(self.git, "HEAD")
        if head and (tree := self.contents(head).tree) != trees.tree_of(self.git, head):
            found = history.commit_tree(self.git, tree, "Found in a lane\n", head, sign=False)
            refs.keep(self.git, f"{self.ctx.refs}/found/{found[:12]}", found)


def _within(path: str, entries: Collection[str]) -> bool:
    return any(
        path == entry or (entry.endswith("/") and path.startswith(entry)) for entry in entries
    )
