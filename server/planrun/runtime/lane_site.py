"""A lane, made ready for one effect: the right commit, its own packages, and nothing else."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from planrun.config.lane_setup import LOCK_FILES, detect_setup
from planrun.engine import graph
from planrun.engine.state import TaskRun
from planrun.engine.values import CheckResult
from planrun.engine.verdicts import own_checks, plan_checks
from planrun.errors import PlanrunError
from planrun.repo import history, trees, worktree
from planrun.repo.command import Git
from planrun.repo.lane import copy_newer, remove
from planrun.runtime import packages
from planrun.runtime.job import OUTPUT_SHOWN_BYTES, Job
from planrun.runtime.sites import Site
from planrun.store.locks import Lock
from planrun.workers.environment import lane_environment


class LaneSite(Site):
    def __init__(self, job: Job) -> None:
        self.lane = job.lanes.lease(job.run, job.op)
        self.tree = self.lane.tree(job.checkout)
        self.record = self.lane.record
        super().__init__(job, self.tree.path, self.lane.number)

    @cached_property
    def base_environment(self) -> dict[str, str]:
        return lane_environment(os.environ, Path(self.job.run.origin.home), self.path)

    def contents(self, base: str, leave: Collection[str] = ()) -> worktree.Contents:
        own_git_dir = self.tree.own_git_dir
        if own_git_dir is None:
            raise PlanrunError(f"The lane {self.path} was deleted, or is no longer a worktree.")
        unread = None if self.stands_at == base else base
        return worktree.contents(self.git, own_git_dir, unread, {*leave, *self._still_as_made()})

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
        self.lane.clean = True

    def show(self, commit: str, *, keep_outputs: bool = True) -> None:
        clean, self.lane.clean = self.lane.clean and self.lane.inspected, False
        if clean and (keep_outputs or not self.record.outputs) and self._step_to(commit):
            return
        if self.tree.own_git_dir is None:
            if self.path.exists():
                self.set_aside([""], self._aside / "broken")
            self.record.setup, self.record.outputs, self.record.builders = None, [], []
            self.record.installed, self.record.unignored = [], {}
            self.lane.save()
            # Git trips over a worktree that another git is half-way through registering.
            with Lock.take(self.job.places.worktrees_lock):
                self.tree.create(commit)
        elif not self.lane.inspected:
            self._save_what_was_found()
        self.lane.inspected = True
        self.reset(commit)
        if self.record.inherited:
            self.record.inherited = False
            self.drop_packages_unless(self.record.packages)
            self.lane.save()
        if not keep_outputs:
            self.record.outputs, self.record.builders = [], []
        self.sweep()

    def sweep(self, *, aside: bool = False, builder: TaskRun | None = None) -> None:
        """`builder` is a shell step, whose ignored files stay for its check and its dependants."""
        strangers = self._strangers()
        if builder and (strangers or self.record.outputs):
            self.record.outputs += [p for p in strangers if not worktree.is_cache_folder(p)]
            self.record.builders += [builder.key] if self.record.outputs else []
            self.lane.save()
            strangers = self._strangers()
        for path in strangers:
            if aside and not worktree.is_cache_folder(path):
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
        others = [lane for lane in self.job.lanes.with_outputs() if lane is not self.lane]
        earlier = graph.with_dependencies(self.job.run, task.entry.needs) if others else set()
        for other in others:
            fresh = earlier.intersection(other.record.builders).difference(self.record.builders)
            if fresh:
                for path in list(other.record.outputs):
                    copy_newer(other.tree(self.job.checkout).path / path, self.path / path)
                self.record.outputs = sorted({*self.record.outputs, *other.record.outputs})
                self.record.builders += sorted(fresh)
                self.lane.save()

    def set_up(self, commit: str) -> CheckResult | None:
        """Gives the command that failed, if one did."""
        job = self.job
        self._copy_files()
        commands = job.settings.setup
        if commands is None:
            search_path = self.base_environment["PATH"]
            own = own_checks(job.run)
            checks = (*plan_checks(job.run, self.detect_checks()), *own)
            commands = detect_setup(self.path, Path(job.run.origin.home), search_path, checks)
        if not commands:
            return None
        locks = self.git("ls-files", "--stage", "--", *(f":(glob)**/{n}" for n in LOCK_FILES))
        stamp = sha256(repr((commands, locks)).encode()).hexdigest()
        if self.record.setup == stamp and all(
            (self.path / p).exists() for p in self.record.installed
        ):
            return None
        self.record.setup = None
        self.lane.save()
        # husky and its kind run `git config`, which would change the user's repository.
        decoy = shutil.copy(job.checkout.git_dir / "config", self.lane.folder / "git-config")
        for command in commands:
            job.say(f"setting up the lane: {command}")
            script = self.shell(command, job.settings.timeout_s, GIT_CONFIG=str(decoy))
            process, ended = job.execute("setup", script)
            if not ended.ok:
                output = process.tail("output.log", OUTPUT_SHOWN_BYTES)
                self.reset(commit)
                return CheckResult(command, "failed", "setup", f"{output}\nIt {ended}.".lstrip())
        self.reset(commit)
        made = worktree.untracked(self.git) - set(self.record.outputs)
        self.record.installed = sorted(p for p in made if not worktree.is_cache_folder(p))
        self.record.unignored = self.digests(worktree.addable(self.git))
        self.record.setup, self.record.packages = stamp, packages.fingerprint(self.git)
        self.lane.save()
        return None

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
        changed += worktree.changed_tracked(self.git, commit)
        if changed or self.stands_at != commit:
            self.show(commit)
        else:
            self.sweep()

    @property
    def _aside(self) -> Path:
        return self.lane.folder / "set-aside" / f"{self.job.run.origin.id}-{self.job.op}"

    def _step_to(self, commit: str) -> bool:
        """Most moves are no move at all, or only a tick."""
        if (now := self.stands_at) is None or now == commit:
            return now is not None
        plan, differences = self.job.run.origin.plan, trees.changes(self.job.git, now, commit)
        if [change.path for change in differences if change.after] != [plan] or differences[1:]:
            return False
        self.tree.step(commit, plan)
        self.lane.checked_out = commit, self.tree.stamp()
        return True

    def _still_as_made(self) -> list[str]:
        now = self.digests(self.record.unignored)
        return [path for path, digest in self.record.unignored.items() if now[path] == digest]

    def _strangers(self) -> list[str]:
        """What lies here that is neither in the commit nor the lane's own."""
        known = {*self.record.installed, *self.record.outputs}
        folders = tuple(path for path in known if path.endswith("/"))
        strangers, mixed = [], False
        for path in worktree.untracked(self.git):
            is_folder = path.endswith("/")
            # Never a link, which could lead to the user's own packages.
            if is_folder and worktree.is_dependency_folder(self.path, path):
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
                for path in worktree.addable(self.git)
                if path not in own and not _within(path, swept)
            ]
        return strangers

    def _copy_files(self) -> None:
        home = Path(self.job.run.origin.home)
        for pattern in self.job.settings.copy_files:
            for source in home.glob(pattern.rstrip("/")):
                relative = source.relative_to(home).as_posix()
                if self.git("ls-files", "--", history.literal(relative)):
                    continue
                target = self.path / relative
                target.parent.mkdir(parents=True, exist_ok=True)
                remove(target)
                (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)
                name = f"{relative}/" if source.is_dir() else relative
                if name not in self.record.installed:
                    self.record.installed.append(name)
                    self.record.unignored = self.digests(worktree.addable(self.git))
                    self.lane.save()

    def _save_what_was_found(self) -> None:
        """A lane is left clean, so any change in it is somebody's work."""
        head = history.resolve(self.git, "HEAD")
        if head and (tree := self.contents(head).tree) != trees.tree_of(self.git, head):
            found = history.commit_tree(self.git, tree, "Found in a lane\n", head, sign=False)
            history.keep(self.git, f"{self.job.refs}/found/{found[:12]}", found)


def _within(path: str, entries: Collection[str]) -> bool:
    return any(
        path == entry or (entry.endswith("/") and path.startswith(entry)) for entry in entries
    )
