"""Makes a new repository that works whatever the user's git settings are."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from planrun.repo.git import Git

# For someone who has not set git up, or who signs with a hardware key.
_SETTINGS = {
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
    for name, value in _SETTINGS.items():
        git("config", name, value)
    for name, content in files.items():
        (root / name).write_bytes(content)
    git("add", "--all")
    git("commit", "--quiet", "--message", "Start the project")
    return root
