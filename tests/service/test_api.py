"""What the service exports."""

import pkgutil
import sys

from planrun import service
from tests.support.project import tasks


def test_every_export_exists_and_none_is_named_like_a_module():
    assert all(getattr(service, name) is not None for name in service.__all__)
    assert not {module.name for module in pkgutil.iter_modules(service.__path__)} & {
        *service.__all__
    }


def test_status_loads_no_heavy_library(project):
    said = project.sh(sys.executable, "-X", "importtime", "-m", "planrun", "status").stderr
    loaded = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "typer" in loaded and not loaded & {"git", "yaml", "pygls", "mcp", "rich", "pyromark"}


def test_the_status_of_a_finished_run_loads_nothing_that_only_work_needs(project):
    project.run(tasks("shell: `touch made`"))
    said = project.sh(sys.executable, "-X", "importtime", "-m", "planrun", "status").stderr
    loaded = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    of_work = {f"planrun.runtime.{name}" for name in ("effect_context", "detection", "agents")}
    assert "pyromark" in loaded and not loaded & {
        *of_work,
        "planrun.config.settings",
        "yaml",
        "ftfy",
        "tomlkit",
    }
