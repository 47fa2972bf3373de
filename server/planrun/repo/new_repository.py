"""Makes new repositories: a clone that shares nothing with its source, and the demo's."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from planrun.repo.git import Git

_CARRIED_SETTINGS = ("user.name", "user.email", "user.signingKey", "commit.gpgSign", "gpg.format")


def clone_at(source: Path, target: Path, commit: str, branches: tuple[str, ...]) -> None:
    """Copies `commit` into a new repository with no remote. The first branch is checked out."""
    old, new = Git(source), Git(target)
    target.mkdir(parents=True, exist_ok=True)
    new("init", "--quiet", f"--object-format={old('rev-parse', '--show-object-format')}")
    for name in _CARRIED_SETTINGS:
        if value := old.maybe("config", "--local", name):
            new("config", name, value)
    options = ("--quiet", "--no-tags", "--update-shallow", "--no-write-fetch-head")
    new("fetch", *options, str(source), commit)
    for branch in branches:
        new("update-ref", f"refs/heads/{branch}", commit)
    new("checkout", "--quiet", "--force", branches[0], "--")


# For someone who has not set git up, or who signs with a hardware key.
_DEMO_SETTINGS = {
    "user.name": "planrun demo",
    "user.email": "demo@example.com",
    "commit.gpgSign": "false",
}


def create_repository(folder: Path | None, files: Mapping[str, bytes]) -> Path:
    """Commits `files` in `folder`, or in a temporary folder, and gives the repository's root."""
    root = (folder or Path(tempfile.mkdtemp(prefix="planrun-demo-"))).resolve()
    root.mkdir(parents=True, exist_ok=True)
    git = Git(root)
    git("init", "--quiet", "--initial-branch=main")
    for name, value in _DEMO_SETTINGS.items():
        git("config", name, value)
    for name, content in files.items():
        (root / name).write_bytes(content)
    git("add", "--all")
    git("commit", "--quiet", "--message", "Start the project")
    return root
