"""Imported once by the process from which `warm.py` forks, so that no fork need load anything."""

import gc
import importlib
import pkgutil

import planrun
from planrun.plan.late_regex import LateRegex
from planrun.secrets.scanner import Scanner

LATE_LIBRARIES = ("ftfy", "git", "typer._adapters")
OPTIONAL = ("planrun.store.chat.checklist.sql_", "planrun.__main__")

for module in pkgutil.walk_packages(planrun.__path__, "planrun."):
    if not module.name.startswith(OPTIONAL):
        importlib.import_module(module.name)
for name in LATE_LIBRARIES:
    importlib.import_module(name)
COMPILED = [each.compiled for each in gc.get_objects() if type(each) is LateRegex]
Scanner({}, []).mask("Its rules are compiled on first use.")
