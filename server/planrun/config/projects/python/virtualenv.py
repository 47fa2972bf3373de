"""The commands for a virtualenv that pip or Poetry fills."""

import shlex

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from planrun.config.detect.manifests import section
from planrun.config.projects.python.declared import Declared, as_specifier

INSTALL = ".venv/bin/python -m pip install -q"


def creation(declared: Declared) -> str:
    poetrys = str(section(declared.tool, "poetry", "dependencies").get("python", ""))
    wanted = section(declared.pyproject, "project").get("requires-python") or as_specifier(poetrys)
    try:
        is_fit = SpecifierSet(str(wanted)).contains if wanted else None
    except InvalidSpecifier:
        is_fit = None
    python = declared.folder.machine.python_for(declared.folder.path, is_fit)
    return f"{shlex.quote(python)} -m venv .venv"
