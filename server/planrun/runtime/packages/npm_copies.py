"""Copies another lane's `node_modules`, where that is all that `npm ci` would come to.

That holds if npm only unpacks the archives that the lock file pins: no script runs, and nothing
comes from the project's own files.
"""

import os
import shutil
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from planrun.config.detect.manifests import section, table_of
from planrun.engine.messages.check_folders import folder_of, in_folder
from planrun.repo.files import digests, is_a_folder, leads_out, remove
from planrun.runtime.effect_context import EffectContext, Interrupted

_INPUTS = (
    *("package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc"),
    *(".nvmrc", ".node-version", ".tool-versions", "mise.toml"),
)
_SCRIPTS_OF_A_PACKAGE = {"preinstall", "install", "postinstall"}
_SCRIPTS_OF_THE_PROJECT = _SCRIPTS_OF_A_PACKAGE | {
    *("prepublish", "preprepare", "prepare", "postprepare"),
    *("predependencies", "dependencies", "postdependencies"),
}
_NPMS_OWN = (".bin", ".package-lock.json")

_installed: dict[str, dict[Path, str]] = {}
"""By the run and the inputs, each `node_modules` with its fingerprint when it was new.

It is kept in memory, so that all of them were installed with this process's environment.
"""


def copy_from_a_lane(ctx: EffectContext, lane: Path, command: str) -> bool:
    """Says whether that has done the work of `command`."""
    if not (target := _target_of(lane, command)):
        return False
    for source, as_new in _installed.get(_inputs(ctx, lane, target), {}).copy().items():
        if source == target or _fingerprint(source) != as_new:
            continue
        remove(target)
        # That lane is in use, so it may change during the copy.
        if _copy(ctx, source, target) and _fingerprint(source) == as_new:
            offer(ctx, lane, command)
            return True
        remove(target)
    return False


def offer(ctx: EffectContext, lane: Path, command: str) -> None:
    """Lets other lanes copy what `command` has just installed."""
    target = _target_of(lane, command)
    if target and _was_only_unpacked(target) and (as_new := _fingerprint(target)):
        _installed.setdefault(_inputs(ctx, lane, target), {})[target] = as_new


def _target_of(lane: Path, command: str) -> Path | None:
    target = lane / (folder := folder_of(command)) / "node_modules"
    is_npm_ci = command == in_folder(folder, "npm ci")
    return target if is_npm_ci and not leads_out(lane, target) else None


def _inputs(ctx: EffectContext, lane: Path, target: Path) -> str:
    project = target.parent.relative_to(lane)
    paths = [str(folder / name) for folder in (project, *project.parents) for name in _INPUTS]
    return repr((ctx.paths.run(ctx.run.origin.id), digests(lane, paths)))


def _was_only_unpacked(modules: Path) -> bool:
    project, manifest = modules.parent, table_of(modules.parent / "package.json")
    if {"workspaces", "patchedDependencies"} & manifest.keys():
        return False
    listed = section(table_of(modules / ".package-lock.json"), "packages")

    def is_an_archive(path: str) -> bool:
        entry = section(listed, path)
        return "integrity" in entry and str(entry.get("resolved", "http")).startswith("http")

    return (
        bool(listed)
        and not _has_scripts(project, _SCRIPTS_OF_THE_PROJECT)
        and all(map(is_an_archive, listed))
        and not any(_has_scripts(project / path, _SCRIPTS_OF_A_PACKAGE) for path in listed)
    )


def _has_scripts(package: Path, names: set[str]) -> bool:
    scripts = section(table_of(package / "package.json"), "scripts")
    return not names.isdisjoint(scripts) or any(package.glob("*.gyp"))


def _copy(ctx: EffectContext, source: Path, target: Path) -> bool:
    try:
        target.mkdir()
        for entry in _entries(source, top=True):
            if ctx.wish != "go":
                raise Interrupted
            if entry.is_dir(follow_symlinks=False):
                shutil.copytree(entry.path, target / entry.name, symlinks=True)
            else:
                shutil.copy2(entry.path, target, follow_symlinks=False)
    except OSError:
        return False
    return True


def _fingerprint(modules: Path) -> str | None:
    """It goes by `ctime`, which any change moves and no program can set."""

    def lines(folder: str | Path, *, top: bool = False) -> Iterator[str]:
        for entry in _entries(folder, top=top):
            status = entry.stat(follow_symlinks=False)
            yield f"{entry.path} {status.st_ino} {status.st_size} {status.st_ctime_ns}"
            if entry.is_dir(follow_symlinks=False):
                yield from lines(entry.path)

    try:
        listing = "\0".join(lines(modules, top=True))
    except OSError:
        return None
    return sha256(os.fsencode(listing)).hexdigest() if is_a_folder(modules) else None


def _entries(folder: str | Path, *, top: bool) -> list[os.DirEntry[str]]:
    """No package's name begins with a dot. At the top, those are caches that checks have left."""
    with os.scandir(folder) as found:
        kept = [e for e in found if not (top and e.name.startswith(".")) or e.name in _NPMS_OWN]
    return sorted(kept, key=lambda entry: entry.name)
