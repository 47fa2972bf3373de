"""Notices packages that were put into a lane by anything but its setup."""

import os
from hashlib import sha256
from pathlib import Path

from planrun.repo import snapshot
from planrun.repo.git import Git

_INSTALLED = ("node_modules", ".venv", "venv")
_CACHES = {*snapshot.CACHE_FOLDERS, ".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}


def folders(git: Git) -> list[Path]:
    untracked = (git.folder / path for path in snapshot.untracked(git))
    return sorted(path for path in untracked if path.name in _INSTALLED)


def fingerprint(git: Git) -> str:
    """A digest of the installed packages' file names, sizes and times."""
    digest = sha256()
    for top in folders(git):
        for folder, inner, names in os.walk(top):
            inner[:] = sorted(set(inner) - _CACHES)
            for name in sorted(names):
                status = os.lstat(os.path.join(folder, name))
                digest.update(os.fsencode(f"{folder}/{name} {status.st_size} {status.st_mtime_ns}"))
    return digest.hexdigest()
