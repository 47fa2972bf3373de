"""The caches that package managers and compilers write outside a project."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planrun.workers.process.environment import pnpm_variables
from planrun.workers.sandbox.policy import Policy


class _Tool(NamedTuple):
    programs: str
    variable: str
    """It names the tool's folder, and stands in for `default`, which is under HOME."""
    default: str
    inside: tuple[str, ...] = ("",)
    """The parts of that folder that are caches. The rest is settings and installed programs."""


_TOOLS = (
    _Tool("npm", "npm_config_cache", ".npm"),
    _Tool("yarn", "YARN_GLOBAL_FOLDER", ".yarn/berry"),
    _Tool("bun", "BUN_INSTALL", ".bun", ("install/cache",)),
    _Tool("uv", "UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
    _Tool("virtualenv tox poetry", "VIRTUALENV_OVERRIDE_APP_DATA", ".local/share/virtualenv"),
    _Tool("cargo", "CARGO_HOME", ".cargo", ("registry", "git")),
    _Tool("go", "GOPATH", "go", ("pkg",)),
    _Tool("mvn mvnw", "MAVEN_USER_HOME", ".m2", ("repository", "wrapper")),
    _Tool(
        "gradle gradlew",
        "GRADLE_USER_HOME",
        ".gradle",
        ("caches", "wrapper", "native", "daemon", "jdks", "workers", "notifications", ".tmp"),
    ),
    _Tool("dotnet", "NUGET_PACKAGES", ".nuget/packages"),
    _Tool("dart flutter", "PUB_CACHE", ".pub-cache"),
    _Tool("mix", "HEX_HOME", ".hex", ("packages",)),
    _Tool("sbt", "", ".ivy2", ("cache",)),
)
_OF_JAVA = (".m2", ".gradle", ".ivy2")
_NAME_A_CACHE = """
    UV_CACHE_DIR PIP_CACHE_DIR POETRY_CACHE_DIR PDM_CACHE_DIR PRE_COMMIT_HOME NPM_CONFIG_CACHE
    YARN_CACHE_FOLDER BUN_INSTALL_CACHE_DIR COREPACK_HOME DENO_DIR GOCACHE GOMODCACHE CCACHE_DIR
    SCCACHE_DIR CARGO_TARGET_DIR COMPOSER_CACHE_DIR
"""
_YARNS_CACHE_FOR_ROOT = Path("/usr/local/share/.cache/yarn")
_ON_A_MAC = ("Caches", "Logs", "Developer/Xcode/DerivedData")
_SETS_A_CACHE = re.compile(
    r"""(?m)^\s*(cache|(?:cache|store|target)-dir|GO(?:MOD)?CACHE)\s*=\s*["']?([^"'\n]+)"""
)


def allow_caches(policy: Policy, home: Path, env: dict[str, str]) -> None:
    """Makes those that are missing, for the tools that are here: only what exists can be allowed.

    It also sets in `env` what a tool needs to use its cache from inside the sandbox.
    """
    wanted = [Path(env.get("XDG_CACHE_HOME") or home / ".cache"), *_configured(home, env)]
    wanted += [home / "Library" / name for name in _ON_A_MAC] if sys.platform == "darwin" else []
    wanted += [Path(env[name]) for name in _NAME_A_CACHE.split() if env.get(name)]
    path = f"{env.get('PATH', '')}{os.pathsep}{policy.cwd}"
    for tool in _TOOLS:
        folder = Path(env.get(tool.variable, "").partition(os.pathsep)[0] or home / tool.default)
        is_here = any(shutil.which(name, path=path) for name in tool.programs.split())
        folders = [folder] if is_here or os.path.isdir(folder) else []
        if is_here and tool.default in _OF_JAVA and not env.get(tool.variable):
            folders.append(_accounts_home() / tool.default)
        wanted += [each / part for each in folders for part in tool.inside]
    if shutil.which("pnpm", path=path):
        wanted.append(store := _pnpm_store(home, env))
        # pnpm would take the sandbox's mounts for other disks, and begin a store in the project.
        settings = {"store_dir": str(store), "package_import_method": "clone-or-copy"}
        env |= pnpm_variables(policy.cwd, settings) | env
    if sys.platform == "linux":
        # Lanes have this already. In the user's checkout, uv could not link across the mounts.
        env.setdefault("UV_LINK_MODE", "copy")
    if os.geteuid() == 0 and shutil.which("yarn", path=path):
        wanted.append(_YARNS_CACHE_FOR_ROOT)
    if shutil.which("uv", path=path):
        with suppress(OSError):
            policy.set("write", [_lock_of_uvs_tools(home, env)])
    # A daemon that the user or another lane started would build in its sandbox, or in none.
    env["GRADLE_OPTS"] = f"{env.get('GRADLE_OPTS', '')} -Dorg.gradle.daemon=false".lstrip()
    for folder in wanted:
        if folder.is_absolute() and not home.is_relative_to(folder):
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                policy.set("write", [folder])


def _lock_of_uvs_tools(home: Path, env: Mapping[str, str]) -> Path:
    """`uvx` makes this folder and takes its lock, though it installs only into its cache."""
    data = Path(env.get("XDG_DATA_HOME") or home / ".local/share")
    (tools := Path(env.get("UV_TOOL_DIR") or data / "uv/tools")).mkdir(parents=True, exist_ok=True)
    for name, text in ((".gitignore", "*"), (".lock", "")):
        if not (tools / name).exists():
            (tools / name).write_text(text)
    return tools / ".lock"


def _accounts_home() -> Path:
    """Java goes by the user's account, and not by HOME."""
    import pwd  # Windows lacks it, and must still be able to import this.

    try:
        return Path(pwd.getpwuid(os.getuid()).pw_dir)
    except KeyError:
        return Path.home()


def _configured(home: Path, env: Mapping[str, str], key: str = "") -> Iterator[Path]:
    """The caches that the user's own settings of npm, pnpm, pip, uv, Go and Cargo have moved."""
    config = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
    files = [config / name for name in ("pnpm/rc", "pip/pip.conf", "uv/uv.toml", "go/env")]
    files += [home / ".npmrc", Path(env.get("CARGO_HOME") or home / ".cargo", "config.toml")]
    for file in files:
        with suppress(OSError):
            for name, value in _SETS_A_CACHE.findall(file.read_text(errors="replace")):
                if key in ("", name):
                    yield Path(os.path.expanduser(os.path.expandvars(value.strip())))


def _pnpm_store(home: Path, env: Mapping[str, str]) -> Path:
    data = env.get("XDG_DATA_HOME") or home / (
        "Library" if sys.platform == "darwin" else ".local/share"
    )
    usual = Path(env.get("PNPM_HOME") or Path(data, "pnpm"), "store")
    chosen = env.get("pnpm_config_store_dir") or env.get("npm_config_store_dir")
    return Path(chosen or next(_configured(home, env, "store-dir"), usual))
