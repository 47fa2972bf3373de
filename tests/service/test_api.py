"""What the service exports."""

import pkgutil
import sys

from planrun import service


def test_every_export_exists_and_none_is_named_like_a_module():
    assert all(getattr(service, name) is not None for name in service.__all__)
    assert not {module.name for module in pkgutil.iter_modules(service.__path__)} & {
        *service.__all__
    }


def test_status_loads_no_heavy_library(project):
    said = project.sh(sys.executable, "-X", "importtime", "-m", "planrun", "status").stderr
    loaded = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "typer" in loaded and not loaded & {"git", "yaml", "pygls", "mcp", "rich", "pyromark"}
