"""An install as pipx makes it: from what git tracks, with no pins and no extras."""

import sys

from tests.lsp.editor import Editor
from tests.support.machine import ROOT


async def test_an_install_from_git_runs_the_demo_and_serves_lenses(project):
    venv, demo = project.scratch / "venv", project.scratch / "demo"
    project.sh(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv]
    project.sh(*pip, "install", "--no-compile", f"git+{ROOT.as_uri()}")
    project.program = venv / "bin" / "planrun"

    assert "3/3 accepted, landed on main" in project.sh(project.program, "demo", demo).stdout

    project.commit({"PLAN.md": "# Plan\n\n- [ ] Do it\n"})
    client = Editor(project)
    await client.start()
    try:
        await client.open().shows("# Plan", "Run plan")
    finally:
        await client.stop()
