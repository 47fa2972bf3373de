"""Takes back what git wrote of a landing that it did not finish, and nothing else.

Git deletes files, then writes the others one by one in place, then the index, then the branch. If
it is stopped on the way, what it leaves looks like uncommitted changes of the user's.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo import trees
from planrun.repo.checkout import Checkout
from planrun.repo.full_disk import full_disk
from planrun.repo.git import TIMEOUT_S, Git, GitError
from planrun.repo.landing.checkout_files import (
    check_out_whole,
    id_on_disk,
    index_of,
    is_beyond_a_link,
    stamp_of,
)
from planrun.repo.landing.record import LandingRecord
from planrun.repo.trees import Blob, FileChange

_SECTOR = 512
_LOCKS_WITHIN_S = 10


class CutOff(PlanrunError):
    """The checkout could not be put back as it was. The next landing tries again."""


def take_back(checkout: Checkout, folder: Path, cause: str = "") -> None:
    """Does nothing unless the run's `folder` has the record of a landing.

    `cause` is given when git has only just failed, so that the user has had no time for edits.
    """
    if (record := LandingRecord.load(folder)) is None:
        return
    git, root, record_file = Git(checkout.root), checkout.root, LandingRecord.file_in(folder)
    _await_merge(checkout, record.target)
    settled = {change.path for change in trees.changes(git, record.tip, "HEAD")}
    changes = [c for c in trees.changes(git, record.tip, record.target) if c.path not in settled]
    index, failures = index_of(git), dict[str, str]()

    written = []
    for change in changes:
        # Any other version in the index is one that the user has staged since.
        if change.path in record.stamps and index.get(change.path) in (change.before, change.after):
            with _noting(failures, change.path):
                if _is_gits_doing(git, change, record.stamps[change.path], just_now=bool(cause)):
                    written.append(change)
    # Had git written nothing, the lock might be the very thing that stopped it.
    if written:
        _remove_abandoned_lock(checkout, since=record_file.stat().st_mtime)
    # All are removed first, to make room. A missing file also cannot be mistaken for a whole one.
    for change in written:
        with _noting(failures, change.path):
            _remove(root, change)

    earlier = {c.path: record.index.get(c.path, c.before) for c in changes}
    moved = [c.path for c in changes if index.get(c.path) == c.after != earlier[c.path]]
    with _noting(failures, "git's index"):
        trees.set_in_index(git, {path: earlier[path] for path in moved})
        moved = []
    # Attributes go first, since they say how the other files are written.
    for change in sorted(written, key=lambda change: not change.path.endswith(".gitattributes")):
        if change.before and change.path in moved:
            failures[change.path] = failures["git's index"]
        elif change.before:
            with _noting(failures, change.path):
                _restore(git, change.path, change.before, record.stamps[change.path])

    if not failures:
        record_file.unlink()
        return
    with suppress(OSError):
        # From now on, whatever happens to the other files is the user's doing.
        stamps = {path: stamp for path, stamp in record.stamps.items() if path in failures}
        replace(record, stamps=stamps).save(folder)
    reason = cause or full_disk(root, checkout.git_dir) or next(iter(failures.values()))
    raise CutOff(f"A landing was cut off, and {listed([*failures])} cannot be put back. {reason}")


def listed(paths: list[str]) -> str:
    return ", ".join(paths[:8]) + (" and more" if len(paths) > 8 else "")


@contextmanager
def _noting(failures: dict[str, str], name: str) -> Iterator[None]:
    """One file that cannot be put back must not keep the others from it."""
    try:
        yield
    except (GitError, OSError) as error:
        said = error.said if isinstance(error, GitError) else str(error)
        failures[name] = f"{said or 'Git was killed.'}\nMend that."


def _is_gits_doing(git: Git, change: FileChange, was: list[int] | None, *, just_now: bool) -> bool:
    """Whether the file has changed, and is missing or holds the start or all of the new version."""
    now, file = stamp_of(git.folder, change.path), git.folder / change.path
    if now == was:
        return False
    if now is None:
        return True
    if change.after is None:
        return False
    if now[0] == 0 or id_on_disk(git, change.path) == change.after.id:
        return True
    if file.is_symlink():
        return False
    found = file.read_bytes()
    # After a power cut, what never reached the disk may read as zeros.
    start = found.rstrip(b"\0")
    # A write breaks off between sectors. A person who deletes the last lines leaves a start too.
    if not just_now and len(found) % _SECTOR and start == found:
        return False
    whole = git.raw("cat-file", "--filters", f"--path={change.path}", change.after.id)
    return whole.startswith(start)


def _remove(root: Path, change: FileChange) -> None:
    if stamp_of(root, change.path):
        (root / change.path).unlink()
        if change.before is None:
            # Its new folder may stand where a file is to be put back.
            with suppress(OSError):
                os.removedirs((root / change.path).parent)


def _restore(git: Git, path: str, blob: Blob, was: list[int] | None) -> None:
    if is_beyond_a_link(git.folder, path):
        return
    check_out_whole(git, path)
    if was and was[0] != (git.folder / path).lstat().st_size:
        # Its line ends are not those that it had, and git would go by the size that it remembers.
        trees.set_in_index(git, {path: blob})


def _await_merge(checkout: Checkout, target: str) -> None:
    """Git outlives a controller that is killed, and may still be writing."""
    gives_up_at = time.monotonic() + TIMEOUT_S
    while any({"--ff-only", target} <= set(command) for command in _gits_in(checkout)):
        if time.monotonic() > gives_up_at:
            raise CutOff(f"An earlier `git merge` is still running in {checkout.root}. End it.")
        time.sleep(0.1)


def _remove_abandoned_lock(checkout: Checkout, since: float) -> None:
    """A git that is killed leaves its lock. One from another time, or perhaps in use, stays."""
    lock = checkout.own_git_dir / "index.lock"
    with suppress(FileNotFoundError):
        if 0 <= lock.stat().st_mtime - since < _LOCKS_WITHIN_S and not _gits_in(checkout):
            lock.unlink()


def _gits_in(checkout: Checkout) -> list[list[str]]:
    """The command lines of the gits that are running in the checkout."""
    import psutil

    running = (process.info for process in psutil.process_iter(["name", "cwd", "cmdline"]))
    here = str(checkout.root)
    return [p["cmdline"] or [] for p in running if (p["name"], p["cwd"]) == ("git", here)]
