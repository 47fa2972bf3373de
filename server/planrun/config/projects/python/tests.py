"""How to run a Python project's own tests, and not those of the projects and examples within it."""

import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from planrun.config.detect.manifests import ini_section, section
from planrun.config.projects import aside
from planrun.config.projects.folder import Folder
from planrun.config.projects.python.declared import PYPROJECT, Declared
from planrun.engine.messages.check_folders import is_within

_A_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")
_IN_A_USUAL_PLACE = re.compile(r"((tests?/.*)|[^/]+/tests/)?[^/]*")
_ONLY_SHOWS = re.compile(r"examples?$|bench")
_REACHES_OUT = re.compile(r"(?m)^\s*(e2e|end_to_end|live|llm|paid)\b")
_INI_FILES = (
    *(("pytest.ini", "pytest"), (".pytest.ini", "pytest")),
    *(("tox.ini", "pytest"), ("setup.cfg", "tool:pytest")),
)


class Tests(NamedTuple):
    command: str
    """Empty if it has none."""
    source: str
    files: list[str]
    config: str | None
    options: dict[str, str]
    """pytest's, with lists as lines."""


def tests_of(declared: Declared) -> Tests:
    folder = declared.folder
    config, options = pytest_config(folder)
    found = [name for name in folder.files if _A_TEST_FILE.search(name)]
    others = sorted({place for name in found if (place := _not_its_own(folder, name))})
    own = [name for name in found if not any(is_within(name, place) for place in others)]
    uses_pytest = config or folder.has("conftest.py")
    is_django = folder.has("manage.py") and "django" in folder.text("manage.py").lower()
    if is_django and own and not uses_pytest and "pytest-django" not in _all_needs(declared):
        return Tests("python manage.py test", "manage.py", own, None, {})
    own = [name for name in own if not name.endswith("/tests.py") or "python_files" in options]
    if not declared.manifest:
        own = list(filter(_IN_A_USUAL_PLACE.fullmatch, own))
    if not (
        own or folder.has("conftest.py") or (config and (not others or "testpaths" in options))
    ):
        return Tests("", "", [], config, options)
    words = ["pytest", "-q"]
    words += [] if "testpaths" in options else [f"--ignore={place}" for place in others]
    markers = _REACHES_OUT.findall(options.get("markers", ""))
    if markers and not re.search(r"(^|\s)-m", options.get("addopts", "")):
        words += ["-m", " and ".join(f"not {marker}" for marker in markers)]
    path = "" if "pythonpath" in options else ":".join(_import_roots(declared, own))
    command = f"{f'PYTHONPATH={shlex.quote(path)} ' if path else ''}{shlex.join(words)}"
    return Tests(command, config or next(iter(own), "conftest.py"), own, config, options)


def pytest_config(folder: Folder) -> tuple[str | None, dict[str, str]]:
    tool = section(folder.table(PYPROJECT), "tool")
    if file := folder.has("pytest.toml", ".pytest.toml"):
        return file, _as_text(section(folder.table(file), "pytest"))
    if "pytest" in tool and not folder.has("pytest.ini"):
        table = section(tool, "pytest")
        return PYPROJECT, _as_text(section(table, "ini_options") or table)
    for file, name in _INI_FILES:
        if (options := ini_section(folder.text(file), name)) is not None:
            return file, options
    return folder.has("pytest.ini"), {}


def is_run_from(parent: Folder, folder: Folder) -> bool:
    """Whether the `testpaths` of `parent` lead into `folder`."""
    paths = pytest_config(parent)[1].get("testpaths", "").split()
    parts = folder.path.split("/")
    return any(
        all(map(fnmatchcase, parts, pattern.split("/"))) or not pattern
        for pattern in (parent.at(path).path for path in paths)
    )


def _as_text(table: dict[str, Any]) -> dict[str, str]:
    return {k: "\n".join(map(str, v)) if isinstance(v, list) else str(v) for k, v in table.items()}


def _all_needs(declared: Declared) -> str:
    places = (declared.folder, *declared.folder.parents())
    names = ("Pipfile", PYPROJECT, "*requirements*.txt", "requirements/*.txt")
    return "".join(place.text(name) for place in places for name in place.matching(*names))


def _not_its_own(folder: Folder, file: str) -> str | None:
    """The outermost folder above a test file that a bare `pytest` should not enter."""
    inner = {project.folder for project in folder.inner if project.language == "python"}
    *parts, _ = file.split("/")
    if any(part.startswith(".") for part in parts):
        return None
    for depth, part in enumerate(parts, 1):
        place = "/".join(parts[:depth])
        # A package called `vendor` or `docs` may well be an app of the project's own.
        is_a_package = folder.has(f"{parts[0]}/__init__.py") and not _ONLY_SHOWS.match(parts[0])
        is_among_code = is_a_package or parts[0] == "src" or parts[0].startswith("test")
        is_aside = aside.is_foreign(part) or (aside.is_beside(part) and not part.startswith("test"))
        if folder.at(place).path in inner or part == "e2e" or (is_aside and not is_among_code):
            return place
    return None


def _import_roots(declared: Declared, files: list[str]) -> Iterator[str]:
    """The folders that the tests import from, and that neither pytest nor setup adds."""
    folder = declared.folder
    texts = "\n".join(folder.text(name) for name in files[:200])
    imported = set(re.findall(r"(?m)^\s*(?:from|import) +(\w+)", texts))

    def has_one(root: str, names: set[str]) -> bool:
        return any(folder.has(f"{root}/{n}.py") or folder.has_folder(f"{root}/{n}") for n in names)

    is_installed = declared.is_packaged and declared.has_own_package
    tops = {name.partition("/")[0] for name in files if "/" in name}
    is_found = folder.has("conftest.py") or all(folder.has(f"{top}/__init__.py") for top in tops)
    if not is_found and has_one(".", imported & {"src", *tops} if is_installed else imported):
        yield "."
    beside = {name.partition("/tests/")[0] for name in files if "/tests/" in name}
    roots = ["src", *sorted(f"{top}{end}" for top in beside for end in ("", "/src"))]
    if not is_installed:
        yield from (r for r in roots if has_one(r, imported) and not folder.has(f"{r}/__init__.py"))
