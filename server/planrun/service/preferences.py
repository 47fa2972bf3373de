"""Choices that last beyond a run. They are kept for each repository, in the user's own settings."""

from collections.abc import Callable
from pathlib import Path

from planrun.config.layers import user_file
from planrun.store.files import private_folder, write_atomically
from planrun.store.locks import Lock


def keep_approval_mode(root: Path, mode: str) -> None:
    from planrun.config.user_file import with_approval

    _rewrite(lambda: with_approval(root, mode))


def keep_allowed_command(root: Path, command: str) -> None:
    from planrun.config.user_file import with_command_allowed

    _rewrite(lambda: with_command_allowed(root, command))


def _rewrite(new_text: Callable[[], str]) -> None:
    with Lock.take(private_folder(user_file().parent) / ".lock"):
        # Resolved, since dotfiles are often links.
        write_atomically(user_file().resolve(), new_text().encode(errors="replace"))
