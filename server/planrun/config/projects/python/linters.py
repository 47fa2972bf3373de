"""The linters and type checkers that a Python project has configured."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from planrun.config.detect.manifests import section
from planrun.config.projects import aside
from planrun.config.projects.python.declared import PYPROJECT, Declared


class Linter(NamedTuple):
    package: str
    command: str
    source: str


def linters_of(declared: Declared) -> Iterator[Linter]:
    folder = declared.folder

    def configured(tool: str, *files: str) -> str | None:
        inis = (n for n in ("setup.cfg", "tox.ini") if f"[{tool}]" in folder.text(n))
        in_pyproject = PYPROJECT if tool in declared.tool and tool != "flake8" else None
        return folder.has(*files) or in_pyproject or next(inis, None)

    if source := configured("ruff", "ruff.toml", ".ruff.toml"):
        # A project may have `fix = true` in its settings.
        yield Linter("ruff", "ruff check --no-fix", source)
        if re.search(r"ruff[- ]format", folder.automation):
            yield Linter("ruff", "ruff format --check", source)
    if source := configured("flake8", ".flake8"):
        yield Linter("flake8", f"flake8 {_own_code(declared)}", source)
    if (source := configured("black")) and "black" in folder.automation:
        yield Linter("black", "black --check .", source)
    if source := configured("mypy", "mypy.ini", ".mypy.ini"):
        text = folder.text(source)
        settings = section(declared.tool, "mypy") if source == PYPROJECT else {}
        in_ini = source != PYPROJECT and re.search(r"(?m)^(files|packages|modules) *=", text)
        names_code = in_ini or settings.keys() & {"files", "packages", "modules"}
        yield Linter("mypy", "mypy" if names_code else f"mypy {_own_code(declared)}", source)
    if source := configured("basedpyright"):
        yield Linter("basedpyright", "basedpyright", source)
    elif source := configured("pyright", "pyrightconfig.json"):
        yield Linter("pyright", "pyright", source)
    if source := configured("ty", "ty.toml"):
        yield Linter("ty", "ty check", source)


def as_pre_commit_pins(declared: Declared, package: str) -> str:
    """The requirement for a linter that the project has pre-commit install."""
    places = (declared.folder, *declared.folder.parents())
    text = "".join(place.text(".pre-commit-config.yaml") for place in places)
    repository = rf"repo:.*[/-]{package}(?:-pre-commit(?:-mirror)?|-python)?\s+"
    # A revision that is frozen has its version in a comment.
    found = re.search(rf"""(?m){repository}rev:.*[ '"]v?(\d+\.[\d.]+)['"]?\s*$""", text)
    return f"{package}=={found[1]}" if found else package


def _own_code(declared: Declared) -> str:
    folder = declared.folder
    if any(name.startswith("src/") and name.endswith(".py") for name in folder.files):
        return "src"
    packages = (name.partition("/")[0] for name in folder.matching("*/__init__.py"))
    own = [name for name in packages if not (aside.is_foreign(name) or aside.is_beside(name))]
    scripts = [name for name in folder.matching("*.py") if name != "setup.py"]
    return shlex.join(f"./{name}" if name[0] == "-" else name for name in own or scripts) or "."
