"""Keeps a lane's packages as setup left them.

Code that needs a package which no manifest lists would work in this lane and nowhere else.
"""

import os
from hashlib import sha256
from pathlib import Path

from planrun.repo import generated, untracked
from planrun.repo.files import remove
from planrun.repo.git import Git
from planrun.runtime.lanes.lane_pool import Lane


def fingerprint(git: Git, found: untracked.Untracked | None = None) -> str:
    """A digest of the installed packages' file names, sizes and times."""
    return _fingerprint(_folders(git, found))


def drop_unless(lane: Lane, git: Git, wanted: str | None) -> list[str]:
    """Removes the packages if they have changed, so that setup installs them anew.

    Gives the paths of all that it removed.
    """
    folders = _folders(git)
    if _fingerprint(folders) == wanted:
        return []
    removed = [path for folder in folders for path in (folder, *generated.packages_in(folder))]
    lane.record.setup = None
    lane.save()
    for folder in folders:
        remove(folder)
    return [path.relative_to(git.folder).as_posix() for path in removed]


def _folders(git: Git, found: untracked.Untracked | None = None) -> list[Path]:
    return [git.folder / path for path in (found or untracked.survey(git)).folders_of("packages")]


def _fingerprint(folders: list[Path]) -> str:
    digest = sha256()
    for path in (path for top in folders for path in generated.files_of_packages(top)):
        status = os.lstat(path)
        digest.update(os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns}"))
    return digest.hexdigest()
