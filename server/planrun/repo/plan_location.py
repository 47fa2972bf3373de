"""Whether a plan belongs to the repository around it, and what commits call the plan."""

import os
from pathlib import Path

from planrun.repo.checkout import Checkout, find_checkout

_AGENT_FOLDERS = (".claude", ".codex", ".copilot", ".cursor", ".gemini", ".windsurf")
_OUTSIDE = " (outside the repository)"


def name_in(root: Path, plan: Path) -> str:
    """The plan's path from `root`.

    For a plan elsewhere it is a name that no file has, so git finds nothing under it, and that says
    nothing of the user's folders. Commits hold it, so its form must not change.
    """
    return plan.relative_to(root).as_posix() if plan.is_relative_to(root) else plan.name + _OUTSIDE


def leads_to(file: Path, plan: Path) -> bool:
    """Whether the file is the plan, or a link to it."""
    return file == plan or (file.is_symlink() and Path(os.path.realpath(file)) == plan)


def own_checkout(plan: Path) -> Checkout | None:
    """The checkout that holds a plan, unless that is the user's dotfiles."""
    found = find_checkout(plan)
    return None if found is None or is_dotfiles(found, plan) else found


def is_dotfiles(checkout: Checkout, plan: Path) -> bool:
    """Whether it is the home folder, or holds the agent's folder in which the plan lies."""
    holders = (*filter(plan.is_relative_to, _agent_folders()), Path.home().resolve())
    return any(folder.is_relative_to(checkout.root) for folder in holders)


def is_in_an_agents_folder(plan: Path) -> bool:
    return any(map(plan.is_relative_to, _agent_folders()))


def _agent_folders() -> list[Path]:
    """Resolved, since they are often links into a repository of dotfiles."""
    moved = filter(None, map(os.environ.get, ("CLAUDE_CONFIG_DIR", "CODEX_HOME")))
    folders = [*(Path.home() / name for name in _AGENT_FOLDERS), *map(Path, moved)]
    return [Path(os.path.realpath(each)) for top in folders for each in (top, top / "plans")]
