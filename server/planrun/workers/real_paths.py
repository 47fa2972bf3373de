"""Resolves many paths at once, without looking at the folders that they share again and again."""

import os


class RealPaths:
    """As `os.path.realpath`. Make a new one for each look, since it misses a link made later."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def __call__(self, path: str | os.PathLike[str]) -> str:
        path = os.fspath(path)
        if path not in self._known:
            folder, name = os.path.split(path)
            is_a_name = name not in ("", ".", "..")
            entry = os.path.join(self(folder), name) if is_a_name else path
            is_real = is_a_name and not os.path.islink(entry)
            self._known[path] = entry if is_real else os.path.realpath(entry)
        return self._known[path]


def is_within(path: str, folder: str) -> bool:
    """As `Path.is_relative_to`, for two real paths."""
    return path == folder or path.startswith(f"{folder.rstrip('/')}/")
