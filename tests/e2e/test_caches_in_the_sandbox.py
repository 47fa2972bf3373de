"""Real package managers use the user's warm caches from inside the sandbox."""

import shutil
from pathlib import Path

import pytest

from tests.support.machine import ROOT
from tests.support.project import tasks
from tests.support.sandboxes import BACKENDS

pytestmark = pytest.mark.timeout(600)


@pytest.mark.parametrize("backend", BACKENDS)
def test_pnpm_and_uvx_work_offline_from_a_warm_cache(project, backend):
    project.use_sandbox(backend)
    tools = project.scratch / "tools"
    tools.mkdir()
    (tools / "pnpm").symlink_to(ROOT / "tests/e2e/tools/node_modules/.bin/pnpm")
    for program in ("uv", "realpath"):
        (tools / program).symlink_to(shutil.which(program))
    project.env["PATH"] += f":{tools}"
    project.write({"../warm/package.json": "{}"})
    project.sh("pnpm", "add", "is-number@7.0.0", cwd=project.scratch / "warm")
    project.sh("uv", "tool", "run", "pyflakes@3.2.0", "--version")
    shutil.rmtree(Path(project.env["HOME"], ".local/share/uv/tools"))
    project.commit({".gitignore": "node_modules\n"})
    work = "mkdir web; cd web; echo {} > package.json; pnpm add --offline is-number@7.0.0"
    project.agent(work, settings='review = "off"')
    check = "check: `uv tool run --offline pyflakes@3.2.0 --version`\nretries: 0"
    project.run(tasks(check, settings={"checks": [], "setup": []}))

    assert project.files() == ["web/package.json", "web/pnpm-lock.yaml"]
