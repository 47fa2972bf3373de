"""Keeps a text that belongs to no run in a file, for an editor to open."""

from pathlib import Path

from planrun.runtime.runs.repository import Repository
from planrun.store.atomic_write import private_folder, write_atomically


def keep(repository: Repository, name: str, text: str) -> Path:
    """It replaces the last text of that `name`."""
    file = private_folder(repository.paths.run("shown")) / f"{name}.txt"
    write_atomically(file, text.encode(errors="replace"))
    return file
