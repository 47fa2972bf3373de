"""Choices that last beyond a run. They are written into the settings, whose comments stay."""

from collections.abc import Callable
from pathlib import Path

from planrun.config.layers import toml_text, user_file
from planrun.store.atomic_write import private_folder, write_atomically
from planrun.store.locks import Lock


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


def _rewrite(file: Path, new_text: Callable[[], str]) -> None:
    with Lock.take(private_folder(user_file().parent) / ".lock"):
        # Resolved, since dotfiles are often links.
        write_atomically(file.resolve(), new_text().encode(errors="replace"))
