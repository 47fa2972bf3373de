"""Works out how to set up a lane: the commands that install its packages, and files to copy."""

import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from planrun.config.detect.checks import uses_pytest
from planrun.config.detect.manifests import node_package_manager, section, table_of, text_of

LOCK_FILES = (
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "pyproject.toml",
    "uv.lock",
    "poetry.lock",
    "setup.py",
    "setup.cfg",
    "requirements*.txt",
    "Cargo.lock",
    "go.sum",
    "Gemfile.lock",
    "composer.lock",
)
"""When one of these changes, at any depth, setup runs again."""

_DEVELOPMENT_EXTRAS = ("dev", "test", "tests", "testing")
_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")


def detect_setup(lane: Path, checkout: Path, search_path: str, checks: Sequence[str]) -> list[str]:
    return [*_python(lane, checkout, search_path, checks), *_node(lane)]


def _node(lane: Path) -> list[str]:
    package = table_of(lane / "package.json")
    needs = ("dependencies", "devDependencies", "optionalDependencies", "workspaces")
    if not any(package.get(key) for key in needs) and not (lane / "pnpm-workspace.yaml").exists():
        return []
    match node_package_manager(lane):
        case "pnpm":
            locked = (lane / "pnpm-lock.yaml").exists()
            return [f"pnpm install {'--frozen-lockfile' if locked else '--no-lockfile'}"]
        case "yarn":
            modern = (lane / ".yarnrc.yml").exists()
            return [f"yarn install {'--immutable' if modern else '--frozen-lockfile'}"]
    locked = (lane / "package-lock.json").exists() or (lane / "npm-shrinkwrap.json").exists()
    return ["npm ci" if locked else "npm install --no-package-lock"]


def _python(lane: Path, checkout: Path, search_path: str, checks: Sequence[str]) -> list[str]:
    pyproject = table_of(lane / "pyproject.toml")
    optional = section(pyproject, "project", "optional-dependencies")
    extras = [name for name in _DEVELOPMENT_EXTRAS if name in optional]
    if (lane / "uv.lock").exists() and shutil.which("uv", path=search_path):
        return [" ".join(["uv sync --frozen", *(f"--extra {name}" for name in extras)])]
    if (lane / "poetry.lock").exists() and shutil.which("poetry", path=search_path):
        return ["POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"]

    wanted = [part for name in _REQUIREMENTS if (lane / name).is_file() for part in ("-r", name)]
    groups = section(pyproject, "dependency-groups")
    wanted += [entry for name in _DEVELOPMENT_EXTRAS for entry in _strings(groups.get(name))]
    packaged = "build-system" in pyproject or (lane / "setup.py").is_file()
    declared = bool(wanted) or packaged or "project" in pyproject
    lacks_pytest = "pytest" in " ".join(checks) and not shutil.which("pytest", path=search_path)
    if (declared or lacks_pytest) and uses_pytest(lane):
        wanted.append("pytest")
    elif not declared:
        return []

    install = ".venv/bin/python -m pip install -q"
    editable = shlex.join(["-e", f".[{','.join(extras)}]" if extras else ".", *wanted])
    commands = [f"{shlex.quote(_users_python(checkout))} -m venv .venv"]
    if packaged:
        commands.append(f"{install} {editable}")
    elif "project" in pyproject:
        # With no build system this may be an application, which has only dependencies.
        required = section(pyproject, "project").get("dependencies")
        lists = [required, *(optional[name] for name in extras)]
        listed = shlex.join([*(name for names in lists for name in _strings(names)), *wanted])
        commands.append(f"{install} {editable} || {install} {listed or 'pip'}")
    else:
        commands.append(f"{install} {shlex.join(wanted)}")
    return commands


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _users_python(checkout: Path) -> str:
    """The interpreter behind the user's own environment, so that the lane has their version."""
    for name in (".venv", "venv"):
        if re.search(r"(?m)^home\s*=", text_of(checkout / name / "pyvenv.cfg")):
            python = (checkout / name / "bin" / "python").resolve()
            if python.is_file() and not python.is_relative_to(checkout):
                return str(python)
    return "python3"


_STARS = re.compile(r"\*{2,}")


def files_to_copy(checkout: Path, patterns: Iterable[str]) -> Iterator[Path]:
    """The paths that match, but never `.git`, which would replace the lane's own."""
    for pattern in patterns:
        # Before Python 3.13, `glob` refuses a `**` that is only part of a name.
        parts = [p if p == "**" else _STARS.sub("*", p) for p in PurePosixPath(pattern).parts]
        for path in checkout.glob("/".join(parts) or "*"):
            if path.relative_to(checkout).parts[:1] != (".git",):
                yield path
