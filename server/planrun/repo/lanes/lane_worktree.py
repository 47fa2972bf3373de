"""The git side of a lane: a detached worktree with two git folders.

planrun uses the worktree's own, in the user's repository. The lane's `.git` names a private one.
"""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from planrun.repo import git_crypt
from planrun.repo.checkout import Checkout
from planrun.repo.files import leads_out, remove
from planrun.repo.git import Git, GitError
from planrun.repo.history import literal
from planrun.repo.lanes import drivers
from planrun.repo.lanes.config_copy import OuterConfig
from planrun.repo.lanes.private_git import NO_PUSH, PrivateGit
from planrun.repo.snapshot import dirty_paths

_LEFT_BY_GIT = ("index.lock", "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer")
_MADE_A_COMMIT = re.compile(rb"\t(?!clone|checkout|reset)")
# The index is copied to the private folder, so it has to be whole.
_SETTINGS = ("core.splitIndex=false", "core.fsmonitor=false")


class LaneTree:
    def __init__(self, path: Path, checkout: Checkout) -> None:
        self.path, self.checkout = path, checkout
        self.outer_config = OuterConfig(path.parent / ".private-git-config")
        self._own_git_dir: Path | None = None

    @property
    def exists(self) -> bool:
        """Whether it is there, and the repository knows it as a worktree.

        One from before a `git-crypt lock` or `unlock` does not count: git would take its secret
        files for changes, and after a lock would store them unencrypted.
        """
        own, unlocked = self._registered(), git_crypt.has_keys(git_crypt.keys_of(self.checkout))
        return own is not None and self.path.is_dir() and git_crypt.has_keys(own) == unlocked

    def _registered(self) -> Path | None:
        if self._own_git_dir is None or not self._own_git_dir.is_dir():
            links = (self.checkout.git_dir / "worktrees").glob("*/gitdir")
            self._own_git_dir = next((link.parent for link in links if self._is_ours(link)), None)
        return self._own_git_dir

    @property
    def own_git_dir(self) -> Path:
        if not self.exists or self._own_git_dir is None:
            raise GitError(("worktree",), f"the lane {self.path} is no longer a worktree")
        return self._own_git_dir

    @property
    def git(self) -> Git:
        """planrun's own git, which heeds neither the lane's `.git` nor its filters' scripts."""
        return self._plain_git.with_config(*self._users_drivers)

    @cached_property
    def _users_drivers(self) -> list[str]:
        found = drivers.drivers_in(self.private.settings)
        return list(drivers.as_the_checkout_has(found, self.checkout.root))

    @property
    def _plain_git(self) -> Git:
        place = {"GIT_DIR": str(self.own_git_dir), "GIT_WORK_TREE": str(self.path)}
        return Git(self.path, place).with_config(*_SETTINGS)

    @cached_property
    def private(self) -> PrivateGit:
        folder = self.path.parent / ".private-git"
        return PrivateGit(
            folder, self.outer_config, self._plain_git, self.own_git_dir, self.checkout.git_dir
        )

    @property
    def was_never_filled(self) -> bool:
        """As a kill right after `create` leaves it."""
        return not (self.own_git_dir / "index").exists() and os.listdir(self.path) == [".git"]

    def create(self, commit: str) -> None:
        # `--force` takes over the registration of a lane whose folder was deleted.
        add = ("worktree", "add", "--force", "--force", "--detach", "--no-checkout")
        Git(self.checkout.root)(*add, str(self.path), commit)
        if own := self._registered():
            git_crypt.link_keys(git_crypt.keys_of(self.checkout), own)

    def reset(self, commit: str, excluded: Iterable[str] = ()) -> None:
        """A forced checkout: only for a lane whose work is saved and whose last writer is gone.

        The private git ignores the paths in `excluded`.
        """
        # Before the lane had a private git, workers could set flags in this index.
        stale = () if self.private.folder.exists() else ("index",)
        for name in (*_LEFT_BY_GIT, *stale):
            remove(self.own_git_dir / name)
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        _update_submodules(self.git, self.checkout.root)
        self.private.rewrite(commit, excluded)

    def delete(self) -> None:
        # Git removes only a worktree whose `.git` leads back to the repository.
        remove(self.path / ".git")
        (self.path / ".git").write_bytes(os.fsencode(f"gitdir: {self.own_git_dir}\n"))
        remove(self.private.folder)
        remove(self.outer_config.folder)
        Git(self.checkout.root)("worktree", "remove", "--force", str(self.path))

    def _is_ours(self, link: Path) -> bool:
        try:
            target = os.fsdecode(link.read_bytes()).removesuffix("\n")
        except FileNotFoundError:
            return False
        return Path(os.path.normpath(link.parent / target)).parent == self.path

    def combine(self, *command: str, plan: str) -> list[str]:
        """Runs a merge, cherry-pick or revert, and gives the files in conflict.

        The plan is never merged as text, so it is left as HEAD has it.
        """
        git = self.git.with_config("rerere.enabled=false")
        try:
            git(*command)
            return []
        except GitError:
            unmerged = git.paths("diff", "--name-only", "-z", "--diff-filter=U")
            if not unmerged:
                raise
        if plan in unmerged:
            git("reset", "--quiet", "HEAD", "--", literal(plan))
        return [path for path in unmerged if path != plan]

    def is_own_merge(self, tree: str) -> bool:
        """Whether `tree` is just what `combine` has staged, as after a kill.

        Nobody else writes to that index, unless the lane is from before it had a private git.
        """
        return self.private.folder.exists() and self.git.maybe("write-tree") == tree

    def submodule_changes(self) -> dict[str, str]:
        """The path of each changed or new file in a submodule, with that submodule's."""
        own = (p for p in submodules(self.path).values() if not leads_out(self.path, f"{p}/.git"))
        present = (p for p in own if (self.path / p / ".git").exists())
        return {f"{p}/{file}": p for p in present for file in dirty_paths(Git(self.path / p))}

    def has_work_in_submodules(self) -> bool:
        """Changes, commits or stashes, which live and die with the lane."""
        folders = (self.own_git_dir / "modules", self.private.folder / "modules")
        logs = (log for folder in folders for log in folder.glob("**/logs/HEAD"))
        return bool(self.submodule_changes()) or any(
            (log.parent / "refs/stash").exists() or _MADE_A_COMMIT.search(log.read_bytes())
            for log in logs
        )

    def stash_in(self, submodule: str) -> None:
        Git(self.path / submodule)("stash", "push", "--include-untracked", "--message", "planrun")


def submodules(folder: Path) -> dict[str, str]:
    if not (folder / ".gitmodules").is_file():
        return {}
    no_repository = Git(folder, {"GIT_DIR": os.devnull})
    listing = no_repository.maybe("config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$")
    pairs = (entry.partition("\n") for entry in (listing or "").split("\0") if entry)
    return {key.removesuffix(".path"): path for key, _, path in pairs}


def _update_submodules(own: Git, source: Path) -> None:
    """Clones the submodules that the user has checked out, from the user's own copies.

    That needs no network, has their unpushed commits, and spares the shared config an `--init`.
    """
    lane = own.folder
    for section, path in submodules(lane).items():
        is_there = (lane / path).is_dir() and not leads_out(lane, f"{path}/.git")
        if not (is_there and (source / path / ".git").exists()):
            continue
        local = (f"{section}.url={source / path}", f"{section}.active=true")
        git = own.with_config(*local, "protocol.file.allow=always")
        git("submodule", "update", "--quiet", "--checkout", "--force", "--", path)
        inner = Git(lane / path)
        inner("config", f"url.{NO_PUSH}.pushInsteadOf", "")
        _update_submodules(inner, source / path)
