"""Makes a clone that shares nothing with its source."""

from pathlib import Path

from planrun.repo.git import Git

_CARRIED_SETTINGS = ("user.name", "user.email", "user.signingKey", "commit.gpgSign", "gpg.format")


def clone_at(source: Path, target: Path, commit: str, branches: tuple[str, ...]) -> None:
    """Makes a repository in `target` with `branches` at `commit`.

    Checks out the first branch. Fetching copies the objects, and leaves no remote.
    """
    old, new = Git(source), Git(target)
    target.mkdir(parents=True, exist_ok=True)
    new("init", "--quiet", f"--object-format={old('rev-parse', '--show-object-format')}")
    for name in _CARRIED_SETTINGS:
        if value := old.maybe("config", "--local", name):
            new("config", name, value)
    new(
        "fetch",
        "--quiet",
        "--no-tags",
        "--update-shallow",
        "--no-write-fetch-head",
        str(source),
        commit,
    )
    for branch in branches:
        new("update-ref", f"refs/heads/{branch}", commit)
    new("checkout", "--quiet", "--force", branches[0], "--")
