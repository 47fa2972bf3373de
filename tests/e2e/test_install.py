"""An install as pipx makes it: with no pins and no extras."""

import sys

import pytest

from tests.lsp.editor import Editor
from tests.support.machine import ROOT


def git_url(project):
    return f"git+{ROOT.as_uri()}"


def fresh_wheel(project):
    project.sh(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", project.out, ROOT)
    [wheel] = project.out.glob("*.whl")
    return wheel


@pytest.mark.parametrize("source", [git_url, pytest.param(fresh_wheel, marks=pytest.mark.extra)])
async def test_an_install_runs_the_demo_and_serves_lenses(project, source):
    venv, demo = project.scratch / "venv", project.scratch / "demo"
    project.sh(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv]
    project.sh(*pip, "install", "--no-compile", source(project))
    project.warm, project.program = False, venv / "bin" / "planrun"

    assert "3/3 accepted, landed on main" in project.sh(project.program, "demo", demo).stdout

    project.commit({"PLAN.md": "# Plan\n\n- [ ] Do it\n"})
    client = Editor(project)
    await client.start()
    try:
        await client.open().shows("# Plan", "Run plan")
    finally:
        await client.stop()
