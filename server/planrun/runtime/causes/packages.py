"""A package that the user has installed, and a lane's setup has not."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from planrun.config.detect.manifests import small_text
from planrun.config.layers import PROJECT_FILE
from planrun.runtime.causes.failure import Failure
from planrun.runtime.causes.manifests import names_package

_PYTHON = re.compile(r"(?m)No module named '?(\w+)'?$")
_NODE = re.compile(r"(@[\w.-]+/)?\w[\w.-]*")


def only_the_users(failure: Failure) -> str | None:
    for name, place in (*_for_python(failure), *_for_node(failure)):
        had = f"The package {name} is installed in your {failure.shown(place)}, and not in a lane."
        return f"{had} {how_to_get(failure, name)}"
    return None


def how_to_get(failure: Failure, package: str) -> str:
    for path, text in failure.manifests.items():
        if path.endswith("conftest.py"):
            continue
        if names_package([text], package) and failure.lane == failure.checkout:
            return f"{path} names {package}. No setup runs in your checkout, so install it there."
        if names_package([text], package):
            return (
                f"{path} names {package}, but the setup did not install it. "
                f"Set `setup` in {PROJECT_FILE} to commands that do."
            )
        if names_package([small_text(failure.checkout / path)], package):
            return f"Only your uncommitted {path} names {package}. Commit that."
    return f"No manifest lists {package}. Add it to the project's dependencies, and commit that."


def own_environments(failure: Failure) -> list[Path]:
    """The user's virtualenvs and `node_modules`. None if the command ran in the checkout."""
    if failure.lane == failure.checkout:
        return []
    folders = dict.fromkeys((failure.folder, "", *map(posixpath.dirname, failure.manifests)))
    names = (".venv", "venv", "node_modules")
    places = [failure.checkout / folder / name for folder in folders for name in names]
    places += [Path(active)] if (active := os.environ.get("VIRTUAL_ENV")) else []
    return [place for place in places if place.is_dir()]


def _for_python(failure: Failure) -> Iterator[tuple[str, Path]]:
    if not (modules := set(_PYTHON.findall(failure.output))) or failure.lane == failure.checkout:
        return
    prefixes = own_environments(failure)
    # A lane's virtualenv also hides what is installed for the user's plain Python.
    if (failure.lane / failure.folder / ".venv").is_dir() and (python := shutil.which("python3")):
        prefixes += [Path(python).parents[1], Path.home() / ".local"]
    for prefix in prefixes:
        for site in prefix.glob("lib/python*/*-packages"):
            for module in modules:
                if (site / module).is_dir() or any(site.glob(f"{module}.*")):
                    yield _distribution_of(module, site), prefix


def _distribution_of(module: str, site: Path) -> str:
    """`yaml` is installed as PyYAML."""
    for each in distributions(path=[str(site)]):
        if re.search(rf"(?m)^{module}[/.]", each.read_text("RECORD") or ""):
            return each.name
    return module


def _for_node(failure: Failure) -> Iterator[tuple[str, Path]]:
    for name in (found[0] for found in map(_NODE.match, failure.missing_modules) if found):
        for place in own_environments(failure):
            is_for_node = place.name == "node_modules"
            if is_for_node and failure.only_the_checkout_has(str(failure.shown(place / name))):
                yield name, failure.shown(place)
