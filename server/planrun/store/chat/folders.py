"""The folders under a project's `.planrun/`. Each git-ignores itself."""

from pathlib import Path

from planrun.advice import Advice
from planrun.errors import PlanrunError
from planrun.store.atomic_write import write_atomically

CHECKLISTS = ".planrun/plans/"


def located(root: Path, *parts: str) -> Path:
    """A path under `.planrun/`. Refuses links, which could lead a write out of the project."""
    path = root
    for part in (".planrun", *parts):
        path /= part
        if path.is_symlink():
            raise PlanrunError(f"{path} is a link, which planrun does not follow. Remove it.")
    return path


def make_ignored(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / ".gitignore").exists():
            write_atomically(folder / ".gitignore", b"*\n")
    except OSError as error:
        raise PlanrunError(
            f"{folder} cannot be made: {error.strerror}. Work in a project that you can write "
            f"to. {Advice.OTHER_PROJECT}"
        ) from error
