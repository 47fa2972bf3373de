"""Makes a Python import from the lane what its editable installs would take from the checkout.

It runs as each Python of a check in a lane starts. It is loaded by itself, not as part of
`planrun_hooks`, since it is needed when no runner is asked for results too.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False  # Importing `typing` would slow the start of every Python.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_OURS = os.path.dirname(__file__)
_INSTALLED = {"site-packages", "dist-packages", "__pypackages__", ".eggs", "node_modules"}


def install(checkouts: list[str], lane: str) -> None:
    paths = _Paths(checkouts, lane)
    before = [entry for entry in sys.path if entry != _OURS]
    sys.path[:] = map(paths.in_lane, before)
    for finder in sys.meta_path:
        # In place, since tools look for a finder in `sys.meta_path`, or call it themselves.
        if hasattr(finder, "find_spec") and hasattr(finder, "__dict__"):
            finder.find_spec = _FindInLane(finder.find_spec, paths)  # type: ignore[method-assign]
    has_finders = any("editable" in getattr(each, "__module__", "") for each in sys.meta_path)
    if sys.path != before or (has_finders and not _is_in(os.path.realpath(sys.prefix), lane)):
        _stay_in_subprocesses()
    _run_the_hidden_sitecustomize()


class _Paths:
    def __init__(self, checkouts: list[str], lane: str) -> None:
        self._checkouts, self._lane = checkouts, lane
        self._home = os.path.realpath(os.path.expanduser("~"))
        self._real_folders: dict[str, str] = {}
        # This Python may itself be installed in the checkout, or the checkout in its prefix.
        prefixes = map(os.path.realpath, (sys.prefix, sys.base_prefix))
        own = [each for each in prefixes if not any(_is_in(root, each) for root in checkouts)]
        self._staying = [lane, *own]

    def in_lane(self, path: str) -> str:
        """`path` itself, unless it is the checkout's code."""
        real = self._real(path) if isinstance(path, str) and os.path.isabs(path) else ""
        root = next((each for each in self._checkouts if _is_in(real, each)), None)
        if root is None or any(_is_in(real, each) for each in self._staying):
            return path
        relative = real[len(root) :]
        # setuptools' strict mode builds a tree of links, each of which is followed when found.
        if _INSTALLED.intersection(relative.split("/")) or "/__editable__." in relative:
            return path
        # Most of a home folder is no part of its repository.
        is_elsewhere = _is_in(self._home, root) and not os.path.exists(self._lane + relative)
        return path if is_elsewhere else self._lane + relative

    def _real(self, path: str) -> str:
        """As `realpath`, which is too slow to call for every import."""
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path):
            return os.path.realpath(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], name)


def _is_in(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


class _FindInLane:
    """Replaces a finder's `find_spec`. Not a function, which pytest would bind to its own class."""

    def __init__(self, find: Callable[..., ModuleSpec | None], paths: _Paths) -> None:
        self._find, self._paths = find, paths

    def __call__(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        # The runners' hooks are links to planrun's source, which may be the project.
        if fullname.startswith("planrun_hooks"):
            return self._find(fullname, path, target)
        spec = self._find(fullname, path and list(map(self._paths.in_lane, path)), target)
        return spec and _spec_in_lane(spec, self._paths)


def _spec_in_lane(spec: ModuleSpec, paths: _Paths) -> ModuleSpec | None:
    if spec.origin and (file := paths.in_lane(spec.origin)) != spec.origin:
        # The work may have made a module into a package, or removed it.
        stem = os.path.dirname(file) if spec.submodule_search_locations else file
        folder, name = os.path.split(stem)
        if name.partition(".")[0] == spec.name.rpartition(".")[2]:
            return PathFinder.find_spec(spec.name, [folder])
        from importlib.util import spec_from_file_location

        return spec_from_file_location(spec.name, file) if os.path.isfile(file) else None
    # A namespace package. Its own list asks its parent package, which may not be imported.
    locations = spec.submodule_search_locations
    folders = [] if spec.origin else list(getattr(locations, "_path", locations) or ())
    if (moved := list(map(paths.in_lane, folders))) != folders:
        spec.submodule_search_locations = moved
    return spec


def _stay_in_subprocesses() -> None:
    """For a test that starts this Python again, with an environment of its own making."""
    import subprocess
    from functools import wraps

    start = subprocess.Popen.__init__

    @wraps(start)
    def start_with_hook(self: Any, *arguments: Any, **options: Any) -> None:
        if (env := options.get("env")) is not None:
            theirs = os.fsdecode(dict(env).get("PYTHONPATH", ""))
            if _OURS not in theirs.split(os.pathsep):
                both = os.pathsep.join(filter(None, (_OURS, theirs)))
                options["env"] = {**env, "PYTHONPATH": both}
        start(self, *arguments, **options)

    subprocess.Popen.__init__ = start_with_hook  # type: ignore[method-assign]


def _run_the_hidden_sitecustomize() -> None:
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
