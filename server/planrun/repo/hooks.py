"""Finds the hooks that git would run for a commit of the user's own."""

import os
from collections.abc import Iterable
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo.git import CONFIG_HOOKS_SINCE, Git, GitError, installed_version, split_paths


def hooks_folder(root: Path) -> Path:
    """It need not exist."""
    return root / Git(root).with_hooks()("rev-parse", "--git-path", "hooks")


def configured_commands(root: Path, events: Iterable[str]) -> dict[str, list[str]]:
    """For each event, the commands of the enabled hooks in git's config, in git's order."""
    git, found = Git(root).with_hooks(), {event: list[str]() for event in events}
    if installed_version() < CONFIG_HOOKS_SINCE:
        return found
    listing = git.maybe("config", "-z", "--get-regexp", r"^hook\..+\.(command|event)$") or ""
    pairs = (entry.partition("\n") for entry in split_paths(os.fsencode(listing)))
    values = {key: value for key, _, value in pairs}
    for event in found if values else ():
        # A disabled hook is listed with a prefix, and so has no command under that name.
        keys = (f"hook.{name}.command" for name in _listed(git, event))
        found[event] = [values[key] for key in keys if key in values]
    return found


def _listed(git: Git, event: str) -> list[str]:
    try:
        return git.paths("hook", "list", "-z", event)
    except GitError as error:
        if "no hooks found" in error.said.lower():
            return []
        raise PlanrunError(
            f"Git cannot list your {event} hooks: {error.said}\nMend its config, then retry."
        ) from None
