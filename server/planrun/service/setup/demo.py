"""A scratch repository with an example plan that needs no agent."""

import tempfile
from importlib.resources import files
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo.git import Git


def create(folder: Path | None) -> Path:
    """Gives the path of its plan."""
    folder = (folder or Path(tempfile.mkdtemp(prefix="planrun-demo-"))).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PlanrunError(f"{folder} is not an empty folder. Name a new one, or none.")
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder)
    git("init", "--quiet", "--initial-branch=main")
    # The demo must work for someone who has not set git up, or who signs with a hardware key.
    own_settings = {
        "user.name": "planrun demo",
        "user.email": "demo@example.com",
        "commit.gpgSign": "false",
    }
    for name, value in own_settings.items():
        git("config", name, value)
    for source in (files(__package__) / "demo_project").iterdir():
        (folder / source.name).write_bytes(source.read_bytes())
    git("add", "--all")
    git("commit", "--quiet", "--message", "Start the project")
    return folder / "PLAN.md"


def landed_commits(plan: Path) -> str:
    verdict = "%(trailers:key=Planrun-Verdict,key=Planrun-Approved-By,separator=%x2C )"
    return Git(plan.parent)("log", "--no-show-signature", f"--format=%h %<(22)%s {verdict}")
