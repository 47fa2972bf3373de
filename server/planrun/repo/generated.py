"""Tells installed packages, build folders and caches from work, by what they hold."""

import os
import re
from pathlib import Path
from typing import Literal

Kind = Literal["packages", "build", "cache"]
"""A lane keeps its packages while they are as setup left them, and its build folders always."""

_MARKS: dict[str, Kind] = {
    "conda-meta/history": "packages",
    "composer/installed.json": "packages",
    ".rustc_info.json": "build",
    "CACHEDIR.TAG": "cache",
}
"""The file that a tool leaves in a folder of its own. The first that is found counts."""
_BESIDE: dict[str, tuple[str, Kind]] = {
    "node_modules": ("package.json", "packages"),
    "Pods": ("Podfile", "packages"),
    "site-packages": ("../../pyvenv.cfg", "packages"),
    "bundle": ("../Gemfile", "packages"),
    "deps": ("mix.exs", "packages"),
    "_build": ("mix.exs", "build"),
    "target": ("target/CACHEDIR.TAG", "build"),
}
"""Names that are a tool's only beside its manifest or with its tag, and not among test data."""
_RESERVED: dict[str, Kind] = {
    **dict.fromkeys((".tox", ".nox", ".gradle", ".dart_tool", ".terraform"), "build"),
    **dict.fromkeys((".hypothesis", ".turbo", ".parcel-cache"), "cache"),
    **dict.fromkeys((".pytest_cache", ".mypy_cache", ".ruff_cache"), "cache"),
    **dict.fromkeys((".venv", ".pnpm-store"), "packages"),
}
_TEST_DATA = re.compile(r"(^|/)_*(tests?|spec|fixtures?|test[_-]?data)_*/")
_NODE_MARKS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".bin")
_OF_A_VIRTUALENV = frozenset(
    ("pyvenv.cfg", "CACHEDIR.TAG", "bin", "lib", "lib64", "include", "share", "etc", "man", "doc")
)
_CACHES_AMONG_PACKAGES = {"__pycache__", ".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}


def kind_of(root: Path, folder: str) -> Kind | None:
    """What the untracked `folder` is. None if it may hold somebody's work."""
    place = root / folder
    if place.is_symlink():
        return None

    def has(name: str) -> bool:
        return os.path.lexists(place / name)

    manifest, kind = _BESIDE.get(place.name, ("", None))
    is_bundler_s = place.name != "bundle" or place.parent.name == "vendor"
    if kind and is_bundler_s and not _TEST_DATA.search(folder) and has(f"../{manifest}"):
        return kind
    if place.name == "node_modules" and (place.parent == root or any(map(has, _NODE_MARKS))):
        return "packages"
    # One can be made in the midst of a project's source.
    if has("pyvenv.cfg") and _OF_A_VIRTUALENV.issuperset(e.name for e in place.glob("[!.]*")):
        return "packages"
    if place.suffix == ".egg-info" and has("PKG-INFO"):
        return "build"
    if place.name == "__pycache__" and all(".pyc" in file.name for file in place.glob("*")):
        return "cache"
    marked = (kind for mark, kind in _MARKS.items() if has(mark) and not has("pyvenv.cfg"))
    return _RESERVED.get(place.name) or next(marked, None)


def files_of_packages(top: Path) -> list[str]:
    """Every file of a packages folder, without the caches that using them leaves there."""
    files = []
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(set(inner) - _CACHES_AMONG_PACKAGES)
        links = [name for name in inner if os.path.islink(f"{folder}/{name}")]
        files += [f"{folder}/{name}" for name in sorted((*names, *links))]
    return files


def packages_in(top: Path) -> list[Path]:
    """The packages of a virtualenv or a `node_modules`. Of any other folder, its entries."""
    if (top / "pyvenv.cfg").exists():
        found = top.glob("lib/*/site-packages/*")
        return [p for p in found if p.name != "__pycache__" and p.suffix != ".dist-info"]
    return [*top.glob("[!.@]*"), *top.glob("@*/*")]
