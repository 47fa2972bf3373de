import os
from unittest import mock

import pytest


@pytest.fixture
def project(project):
    """These tests call the service in their own process, so it gets the project's environment."""
    # `$OUT` marks a process to be ended with the test, which the shared fork server must not be.
    env = {name: value for name, value in project.env.items() if name != "OUT"}
    with mock.patch.dict(os.environ, env, clear=True):
        yield project
