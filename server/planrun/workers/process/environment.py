"""The environment of workers and checks: the user's, less whatever leads back to their checkout."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

_PROGRAMS_IN = {".venv": "bin", "node_modules": ".bin"}
_SEARCH_PATHS = ("PYTHONPATH", "NODE_PATH")
_NAMES_AN_ENVIRONMENT = ("VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT", "UV_PROJECT_ENVIRONMENT")
_OWN_COPIES = {"UV_LINK_MODE": "copy", "BUN_INSTALL_GLOBAL_STORE": "0"}
"""Through a link, an edit in a lane would change the cache, other lanes and the user's packages."""
_OWN_COPIES_BY_PNPM = {
    "package_import_method": "clone-or-copy",
    "enable_global_virtual_store": "false",
}
_BUN_CACHE = "BUN_INSTALL_CACHE_DIR"
_NO_NPM_REPORTS = ("npm_config_audit", "npm_config_fund", "npm_config_update_notifier")


def lane_environment(inherited: Mapping[str, str], checkout: Path, lane: Path) -> dict[str, str]:
    """The user's environment, with paths into their checkout aimed at the lane.

    With the user's editable install on PATH, broken code in a lane would pass its tests.
    """
    env = {name: value for name, value in inherited.items() if name not in _NAMES_AN_ENVIRONMENT}
    users_bin = Path(inherited.get("VIRTUAL_ENV") or os.devnull, "bin").resolve()
    entries = [
        entry
        for entry in inherited.get("PATH", os.defpath).split(os.pathsep)
        if Path(entry).resolve() != users_bin
    ]
    env["PATH"] = _moved(entries, checkout, lane)
    for name in _SEARCH_PATHS:
        if name in env:
            env[name] = _moved(env[name].split(os.pathsep), checkout, lane)
    return env | _own_copies(env["PATH"], checkout, lane)


def _own_copies(search_path: str, checkout: Path, lane: Path) -> dict[str, str]:
    """The variables that keep installers from linking a lane's packages to the user's caches."""
    env = dict(_OWN_COPIES)
    if shutil.which("pnpm", path=search_path):
        env |= pnpm_variables(checkout, _OWN_COPIES_BY_PNPM)
    if sys.platform == "linux" and shutil.which("bun", path=search_path):
        # Only `BUN_OPTIONS` could make Bun copy, and that breaks agents that are built with Bun.
        env[_BUN_CACHE] = str(own_bun_cache(lane))
    return env


def own_bun_cache(lane: Path) -> Path:
    return lane.parent / ".private-bun-cache"


def pnpm_variables(project: Path, settings: Mapping[str, str]) -> dict[str, str]:
    """Before version 11 it reads only npm's variables, and npm warns of those that it lacks."""
    prefixes = ["pnpm"] if (project / "package-lock.json").exists() else ["pnpm", "npm"]
    return {f"{each}_config_{name}": settings[name] for each in prefixes for name in settings}


def for_setup(env: Mapping[str, str], inherited: Mapping[str, str]) -> dict[str, str]:
    """A lane's `env`, with the user's cache for Bun: setup's links are replaced when it ends.

    npm is spared the reports that nobody would read, two of which wait for the network.
    """
    users = {_BUN_CACHE: inherited[_BUN_CACHE]} if _BUN_CACHE in inherited else {}
    others = {name: value for name, value in env.items() if name != _BUN_CACHE}
    return dict.fromkeys(_NO_NPM_REPORTS, "false") | others | users


def with_own_packages(
    env: Mapping[str, str], root: Path, folder: str = "", others: Iterable[Path] = ()
) -> dict[str, str]:
    """Puts the project's own installed programs first, including any that it gains later.

    The project is in `folder`. Those around it come next, and then the package folders `others`.
    """
    places = [root / folder, *(root / above for above in Path(folder).parents)]
    packages = [*(place / name for place in places for name in _PROGRAMS_IN), *others]
    own = dict.fromkeys(str(each / _PROGRAMS_IN[each.name]) for each in packages)
    activated = {**env, "PATH": os.pathsep.join([*own, env.get("PATH", os.defpath)])}
    if (root / folder / ".venv" / "pyvenv.cfg").exists():
        activated["VIRTUAL_ENV"] = str(root / folder / ".venv")
    return {**activated, "PWD": str(root)}


def with_git_config(env: Mapping[str, str], settings: Mapping[str, str]) -> dict[str, str]:
    """`env`, with settings that win over all of git's files."""
    count = int(env.get("GIT_CONFIG_COUNT") or 0)
    added = {"GIT_CONFIG_COUNT": str(count + len(settings))}
    for number, (key, value) in enumerate(settings.items(), count):
        added |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return {**env, **added}


def _moved(entries: list[str], checkout: Path, lane: Path) -> str:
    def move(entry: str) -> str:
        for path in (Path(entry), Path(entry).resolve()) if os.path.isabs(entry) else ():
            if path.is_relative_to(checkout) and checkout != Path.home():
                return str(lane / path.relative_to(checkout))
        return entry

    return os.pathsep.join(map(move, entries))
