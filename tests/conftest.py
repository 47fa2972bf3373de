import psutil
import pytest

from tests.support.machine import make_bin, make_environment
from tests.support.project import Project


def pytest_xdist_auto_num_workers():
    """One more than the cores, since a test often waits for another process."""
    return psutil.cpu_count() + 1


@pytest.fixture(scope="session")
def bin_folder(tmp_path_factory):
    return make_bin(tmp_path_factory.mktemp("tools") / "bin")


@pytest.fixture
def project(tmp_path, bin_folder):
    project = Project(tmp_path, make_environment(tmp_path / "home", bin_folder), warm=True)
    yield project
    project.end_own_processes()
