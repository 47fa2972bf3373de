"""Lists what git does not track in a working tree, be it ignored or not."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from planrun.repo.generated import Kind, kind_of
from planrun.repo.git import Git, GitError, nul_separated, split_paths


@dataclass
class Untracked:
    """Paths are relative to the working tree, and a folder's ends in a slash."""

    files: list[str] = field(default_factory=list)
    """Also links and empty folders."""
    generated: dict[str, Kind] = field(default_factory=dict)
    repositories: list[str] = field(default_factory=list)
    """The `.git` of each nested repository, whose other files are among `files`."""
    unreadable: list[str] = field(default_factory=list)

    def folders_of(self, kind: Kind) -> list[str]:
        return sorted(path for path, its_kind in self.generated.items() if its_kind == kind)


def survey(
    git: Git, skip: Collection[str] = (), also: Iterable[str] = (), wanted: Iterable[str] = ()
) -> Untracked:
    """It does not look at `skip`. `also` are folders that git would not list.

    The folders of the files in `wanted` are never taken for generated ones.
    """
    of_work = {folder for path in wanted for folder in folders_above(path)}
    listing, warnings = git.with_warnings("ls-files", "-z", "--others", "--directory")
    found = Untracked()
    found.unreadable += re.findall(r"could not open directory '(.*)': Permission denied", warnings)
    queue = sorted({*split_paths(listing), *also}, reverse=True)
    while queue:
        path = queue.pop()
        if path in skip:
            continue
        if not path.endswith("/"):
            found.files.append(path)
        elif path not in of_work and (kind := kind_of(git.folder, path)):
            found.generated[path] = kind
        else:
            queue += _entries(git.folder, path, found)
    return found


def _entries(root: Path, folder: str, found: Untracked) -> list[str]:
    try:
        entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name, reverse=True)
    except FileNotFoundError:
        return []
    except PermissionError:
        found.unreadable.append(folder)
        return []
    if any(entry.name == ".git" for entry in entries):
        found.repositories.append(f"{folder}.git")
    if not entries:
        found.files.append(folder)
    return [
        f"{folder}{entry.name}{'/' * entry.is_dir(follow_symlinks=False)}"
        for entry in entries
        if entry.name != ".git"
        # Git passes over sockets and pipes too.
        if entry.is_symlink() or entry.is_dir() or entry.is_file()
    ]


def ignored(git: Git) -> list[str]:
    """The files and folders that an ignore rule matches."""
    options = ("--porcelain", "-z", "--ignored=matching", "-unormal", "--ignore-submodules")
    entries = git.paths("status", "--no-renames", *options)
    return [entry[3:] for entry in entries if entry.startswith("!! ")]


def ignore_rules(git: Git, paths: list[str]) -> dict[str, str]:
    """For each of these paths that git ignores, the rule and where it stands."""
    try:
        # `./` keeps a name that starts with a colon from being read as a pathspec.
        asked = nul_separated([f"./{path}" for path in paths])
        listing = git.raw("check-ignore", "-vz", "--no-index", "--stdin", stdin=asked)
    except GitError as error:
        if error.said:
            raise
        return {}
    return {
        path.removeprefix("./"): f"`{pattern}` in {source}:{line}"
        for source, line, pattern, path in zip(*[iter(split_paths(listing))] * 4, strict=True)
        if not pattern.startswith("!")
    }


def is_under(path: str, entries: Collection[str]) -> bool:
    """Whether `path` is among `entries`, or in a folder that is."""
    return path in entries or any(folder in entries for folder in folders_above(path))


def folders_above(path: str) -> list[str]:
    """Outermost first."""
    return [path[: slash.end()] for slash in re.finditer("/(?=.)", path, re.DOTALL)]


def size_in(stamp: str) -> int:
    return int(stamp.partition(" ")[0])


def stamps(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """What tells each file from a later version of it. Files that are gone are left out."""
    found = {}
    for path in paths:
        try:
            status = os.lstat(root / path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        found[path] = "" if path.endswith("/") else f"{status.st_size} {status.st_mtime_ns}"
    return found
