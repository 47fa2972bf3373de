"""Writes choices that last beyond a run into the settings files, keeping their comments."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from planrun.config.layers import toml_text, user_file
from planrun.store.atomic_write import private_folder, write_atomically
from planrun.store.locks import Lock

# tomlkit is slow to load and seldom needed, so it and `user_file` are imported late.


def keep_approval_mode(root: Path, mode: str) -> None:
    from planrun.config.user_file import with_approval

    _rewrite(user_file(), lambda: with_approval(root, mode))


def keep_allowed_command(root: Path, command: str) -> None:
    from planrun.config.user_file import with_command_allowed

    _rewrite(user_file(), lambda: with_command_allowed(root, command))


def keep_agent(file: Path, name: str) -> None:
    import tomlkit

    def with_agent() -> str:
        document = tomlkit.parse(toml_text(file))
        document["agent"] = name
        return tomlkit.dumps(document)

    _rewrite(file, with_agent)


def create_project_file(path: Path, agent: str | None, checks: Sequence[str]) -> None:
    agent_line = f"agent = {json.dumps(agent)}" if agent else '# agent = "claude"'
    checks_line = f"checks = {json.dumps(checks)}" if checks else '# checks = ["make test"]'
    path.write_text(
        f"# Does the tasks that have no `shell:` line. `planrun doctor` lists the choices.\n"
        f"{agent_line}\n\n# Each must exit 0 before a task is ticked.\n{checks_line}\n"
    )


def _rewrite(file: Path, new_text: Callable[[], str]) -> None:
    with Lock.take(private_folder(user_file().parent) / ".lock"):
        # Resolved, since dotfiles are often links.
        write_atomically(file.resolve(), new_text().encode(errors="replace"))
