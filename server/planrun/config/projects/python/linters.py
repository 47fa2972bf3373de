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
        yield Linter("basedpyright", f"basedpyright{_for_pyright(declared, source)}", source)
    elif source := configured("pyright", "pyrightconfig.json"):
        yield Linter("pyright", f"pyright{_for_pyright(declared, source)}", source)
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


def _for_pyright(declared: Declared, source: str) -> str:
    """With an `exclude` of the project's own, it would read all of `.venv` too."""
    tables = (section(declared.tool, name) for name in ("pyright", "basedpyright"))
    text = str([*tables]) if source == PYPROJECT else declared.folder.text(source)
    is_open = re.search(r"""['"]exclude['"]""", text) and not re.search(
        r"""['"]include['"]""", text
    )
    return f" {_own_code(declared)}" if is_open and not re.search(r"\.venv|/\.\*", text) else ""


def _own_code(declared: Declared) -> str:
    sources = [name for name in declared.folder.files if name.endswith(".py")]
    tops = sorted({name.partition("/")[0] for name in sources if "/" in name})
    if "src" in tops:
        return "src"
    own = [name for name in tops if not (aside.is_foreign(name) or aside.is_beside(name))]
    packages = [name for name in own if declared.folder.has(f"{name}/__init__.py")]
    if packages and declared.is_packaged and declared.has_own_package:
        return shlex.join(packages)
    has_scripts = any("/" not in name for name in sources)
    words = [shlex.quote(f"./{name}" if name[0] == "-" else name) for name in own]
    return " ".join([*words, *(["*.py"] if has_scripts else [])]) or "."
