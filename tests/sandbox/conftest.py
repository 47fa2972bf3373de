import shutil
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support.machine import make_bin, make_environment
from tests.support.project import Project
from tests.support.sandboxes import BACKENDS, MockSocket


@pytest.fixture
def project():
    """Not in pytest's own folder, which only its user can enter, and is too deep for a socket."""
    scratch = Path(tempfile.mkdtemp(prefix="sandbox-test-")).resolve()
    env = make_environment(scratch / "home", make_bin(scratch / "bin"))
    project = Project(scratch, env, warm=True)
    yield project
    project.end_own_processes()
    shutil.rmtree(scratch, ignore_errors=True)


@pytest.fixture
def home(project):
    return Path(project.env["HOME"])


@pytest.fixture(params=BACKENDS)
def backend(request, project):
    project.use_sandbox(request.param)
    return request.param


@pytest.fixture
def mock_socket(project):
    with ExitStack() as sockets:

        def listen(name):
            (path := project.scratch / name).parent.mkdir(exist_ok=True)
            return sockets.enter_context(closing(MockSocket(path)))

        yield listen
