"""Writes choices that last beyond a run into the settings files, keeping their comments."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from planrun.config.layers import read_toml, toml_text, user_file
from planrun.repo.checkout import find_checkout
from planrun.store.atomic_write import private_folder, write_atomically
from planrun.store.locks import Lock
from planrun.store.paths import Paths


def keep_approval_mode(root: Path, mode: str) -> None:
    with _editing(user_file(), root) as settings:
        settings["approval"] = mode


def keep_allowed_command(root: Path, command: str) -> None:
    with _editing(user_file(), root) as settings:
        if command not in settings.setdefault("allow_exact", []):
            settings["allow_exact"].append(command)


def keep_agent(file: Path, name: str) -> None:
    with _editing(file) as settings:
        settings["agent"] = name


def create_project_file(path: Path, agent: str | None, checks: Sequence[str]) -> None:
    agent_line = f"agent = {json.dumps(agent)}" if agent else '# agent = "claude"'
    checks_line = f"checks = {json.dumps(checks)}" if checks else '# checks = ["make test"]'
    path.write_text(
        f"# Does the tasks that have no `shell:` line. `planrun doctor` lists the choices.\n"
        f"{agent_line}\n\n# Each must exit 0 before a task is ticked.\n{checks_line}\n"
    )


@contextmanager
def _editing(file: Path, repository: Path | None = None) -> Iterator[Any]:
    """Gives the file's settings, or its table for one repository, and saves the changes."""
    import tomlkit  # Slow to load, and seldom needed.

    with Lock.take(private_folder(user_file().parent) / ".lock"):
        # Read strictly first, so that a broken file gets its usual error and is never overwritten.
        read_toml(file)
        settings: Any = (document := tomlkit.parse(toml_text(file)))
        if repository:
            tables = document.setdefault("repositories", tomlkit.table(is_super_table=True))
            settings = tables.setdefault(str(repository), tomlkit.table())
        yield settings
        # The user's own file may be in a repository of dotfiles, where planrun has no business.
        checkout = None if file == user_file() else find_checkout(file.parent)
        write_atomically(
            file.resolve(),  # Dotfiles are often links.
            tomlkit.dumps(document).encode(errors="replace"),
            scratch_folder=Paths(checkout.git_dir).root if checkout else None,
        )
