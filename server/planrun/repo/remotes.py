"""The remotes that a pull request involves, and the only commands that reach them."""

from pathlib import Path
from typing import NamedTuple

from planrun.errors import PlanrunError
from planrun.repo import history
from planrun.repo.git import Git


class Remotes(NamedTuple):
    push: str
    """Gets the run's branch. In a fork it is not `base`."""
    base: str
    base_branch: str
    """What the user's branch is called on `base`."""


def remotes_for(root: Path, branch: str) -> Remotes:
    """As `git push` and `git pull` on `branch` would choose them."""
    git = Git(root)
    known = git("remote").splitlines()

    def named(*keys: str) -> str | None:
        return next((name for key in keys if (name := git.maybe("config", key)) in known), None)

    upstream = named(f"branch.{branch}.remote")
    base = upstream or ("origin" if "origin" in known else known[0] if len(known) == 1 else None)
    if base is None:
        mend = "`git remote add origin URL`" if not known else f"`git branch -u REMOTE/{branch}`"
        raise PlanrunError(
            f"A pull request needs a remote, and {branch} has none. Give it one with {mend}."
        )
    merges = git.maybe("config", f"branch.{branch}.merge") if upstream else None
    push = named(f"branch.{branch}.pushRemote", "remote.pushDefault") or base
    return Remotes(push, base, (merges or branch).removeprefix("refs/heads/"))


def last_fetched(root: Path, branch: str) -> str | None:
    """Where the user's branch stood on its remote at the last fetch."""
    remotes = remotes_for(root, branch)
    return history.resolve(Git(root), f"refs/remotes/{remotes.base}/{remotes.base_branch}")


def fetch(git: Git, remote: str, branch: str, into: str) -> str | None:
    """Has the ref `into` follow a remote's branch, and gives its tip. None if there is none."""
    ref = f"refs/heads/{branch}"
    listed = (line.split("\t")[1] for line in git("ls-remote", "--", remote, ref).splitlines())
    if ref not in listed:
        git("update-ref", "-d", into)
        return None
    only_that = ("--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules")
    git("fetch", "--quiet", *only_that, "--", remote, f"+{ref}:{into}")
    return history.resolve(git, into)


def push(git: Git, remote: str, commit: str, branch: str) -> None:
    """Only that branch, and only forward. The user's `pre-push` hook runs, as Git LFS needs."""
    only_that = ("--no-force", "--no-follow-tags", "--recurse-submodules=no")
    git.with_hooks()("push", "--quiet", *only_that, "--", remote, f"{commit}:refs/heads/{branch}")


def url_of(git: Git, remote: str) -> str:
    """As the user wrote it. An `insteadOf` rule may lead to a mirror, which is no forge."""
    return git.maybe("config", f"remote.{remote}.url") or ""
