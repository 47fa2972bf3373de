"""tox's environment for the current Python. Without tox, the Python kinds run pytest themselves."""

from planrun.config.detect.tox_config import base_environment
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project
from planrun.config.projects.python.needs import TOX, is_run_by_tox


def find(folder: Folder) -> Project | None:
    tox = base_environment(folder.text)
    if tox is None or not is_run_by_tox(folder):
        return None
    return Project(folder.path, checks=(folder.step(TOX, tox.file),))
