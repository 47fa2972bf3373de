"""The git side of a lane: a detached worktree that planrun alone writes to."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planrun.repo.checkout import Checkout, find_checkout
from planrun.repo.git import Git, GitError
from planrun.repo.history import literal
from planrun.repo.snapshot import dirty_paths, outside

_LEFT_BY_GIT = ("index.lock", "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer")


class LaneTree(NamedTuple):
    path: Path
    checkout: Checkout

    @property
    def git(self) -> Git:
        return Git(self.path)

    @property
    def own_git_dir(self) -> Path | None:
        """The worktree's own git folder. None once it is no longer a worktree here."""
        found = find_checkout(self.path)
        if found and found.root == self.path and found.git_dir == self.checkout.git_dir:
            return found.own_git_dir
        return None

    def create(self, commit: str) -> None:
        # `--force` takes over the registration of a lane whose folder was deleted.
        add = ("worktree", "add", "--force", "--force", "--detach", "--no-checkout")
        Git(self.checkout.root)(*add, str(self.path), commit)

    def reset(self, commit: str) -> None:
        """A forced checkout: only for a lane whose work is saved and whose last writer is gone."""
        if (own_git_dir := self.own_git_dir) is None:
            # Git would look further up, and might find a repository of the user's.
            raise GitError(("checkout",), f"the lane {self.path} is no longer a worktree")
        for name in _LEFT_BY_GIT:
            remove(own_git_dir / name)
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        _update_submodules(self.path, self.checkout.root)

    def stands_at(self, commit: str) -> bool:
        """Whether HEAD is detached at `commit`, and no git command half done. If in doubt, no."""
        own = self.own_git_dir
        if own is None or (self.path / ".gitmodules").exists():
            return False
        half_done = any((own / name).exists() for name in _LEFT_BY_GIT)
        return not half_done and (own / "HEAD").read_bytes().strip() == commit.encode()

    def read_index(self) -> bytes:
        own = self.own_git_dir
        return (own / "index").read_bytes() if own and (own / "index").exists() else b""

    def remove_if_clean(self, disposable: Collection[str]) -> bool:
        """Removes the worktree, unless it has changes other than to the `disposable` paths."""
        if self.own_git_dir is None or outside(dirty_paths(self.git), disposable):
            return False
        # A submodule's own commits and stashes live and die with the lane.
        if _submodules(self.path):
            return False
        Git(self.checkout.root)("worktree", "remove", "--force", str(self.path))
        return True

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

    def shelve_submodule_changes(self) -> list[str]:
        """Stashes each submodule's changes, which no commit here can hold. Gives their paths."""
        shelved = []
        for path in _submodules(self.path).values():
            inner = Git(self.path / path)
            if (inner.folder / ".git").exists() and inner("status", "--porcelain", "-uno"):
                inner("stash", "push", "--include-untracked", "--message", "planrun")
                shelved.append(path)
        return shelved


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def copy_newer(source: Path, target: Path) -> None:
    """Copies what is newer in `source`. A worker may be deleting files there meanwhile."""
    with suppress(FileNotFoundError):
        if source.is_dir() and not source.is_symlink():
            if target.is_symlink() or not target.is_dir():
                remove(target)
                target.mkdir(parents=True)
            for child in source.iterdir():
                copy_newer(child, target / child.name)
        elif _is_newer_file(source, target):
            target.parent.mkdir(parents=True, exist_ok=True)
            remove(target)
            shutil.copy2(source, target, follow_symlinks=False)


def _is_newer_file(source: Path, target: Path) -> bool:
    old = target.lstat().st_mtime_ns if target.is_symlink() or target.exists() else -1
    return (source.is_symlink() or source.is_file()) and source.lstat().st_mtime_ns > old


def _submodules(folder: Path) -> dict[str, str]:
    if not (folder / ".gitmodules").is_file():
        return {}
    listing = Git(folder).maybe("config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$")
    pairs = (entry.partition("\n") for entry in (listing or "").split("\0") if entry)
    return {key.removesuffix(".path"): path for key, _, path in pairs}


def _update_submodules(lane: Path, source: Path) -> None:
    """Clones the submodules that the user has checked out, from the user's own copies.

    That needs no network, has their unpushed commits, and spares the shared config an `--init`.
    """
    for section, path in _submodules(lane).items():
        if not (source / path / ".git").exists() or not (lane / path).is_dir():
            continue
        local = (f"{section}.url={source / path}", f"{section}.active=true")
        git = Git(lane).with_config(*local, "protocol.file.allow=always")
        git("submodule", "update", "--quiet", "--checkout", "--force", "--", path)
        _update_submodules(lane / path, source / path)
