"""With real package managers, an edit of a lane's packages changes nothing elsewhere."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from planrun.runtime.sandbox.confine import confined
from tests.support.lanes import lanes_of_a_run, made_ready
from tests.support.machine import ROOT
from tests.support.sandboxes import BACKENDS

pytestmark = [pytest.mark.extra, pytest.mark.timeout(600)]

PACKAGE = {"scripts": {"test": "node --test"}, "dependencies": {"is-number": "7.0.0"}}
NODE = {"package.json": json.dumps(PACKAGE)}
PYTHON = {"pyproject.toml": '[project]\nname = "a"\nversion = "1"\ndependencies = ["six==1.16.0"]'}
MANAGERS = {
    "uv": (PYTHON, "uv sync", ".venv", "lib/*/site-packages/six.py"),
    "pnpm": (NODE, "pnpm install", "node_modules", "is-number/index.js"),
    "bun": (NODE, "bun install", "node_modules", "is-number/index.js"),
    "yarn": (NODE, "yarn install", "node_modules", "is-number/index.js"),
}


@pytest.mark.parametrize("sandbox", [*BACKENDS, "off"])
@pytest.mark.parametrize("manager", MANAGERS)
def test_neither_setup_nor_a_workers_own_install_shares_a_file(project, manager, sandbox):
    files, install, folder, module = MANAGERS[manager]
    if sandbox == "off":
        project.set_sandbox(mode="off")
    else:
        project.use_sandbox(sandbox)
    (tools := project.scratch / "tools").mkdir()
    for_tests = ROOT / "tests/e2e/tools/node_modules/.bin"
    for name in (manager, "realpath"):
        (tools / name).symlink_to(shutil.which(name, path=for_tests) or shutil.which(name))
    project.env["PATH"] += f":{tools}"
    project.write({**files, ".gitignore": folder})
    project.sh(*install.split())
    project.git("add", "-A")
    project.git("commit", "-qm", "Add the project")
    edit = f"echo edited-in-a-lane >> $(ls {folder}/{module})"

    with lanes_of_a_run(project) as take, ThreadPoolExecutor() as threads:
        lane, _ = threads.map(made_ready, [take(), take()])
        script = lane.shell(f"{edit}; rm -r {folder}; {install}; {edit}", None)
        ended, output = lane.ctx.execute("check", confined(lane.ctx, script, "checks", lane.lane))
        assert ended.ok, output

    found = project.sh("grep", "-rlx", "edited-in-a-lane", project.scratch).stdout.splitlines()
    assert found
    assert [path for path in found if not Path(path).is_relative_to(lane.path.parent)] == []
