"""Real hook managers install themselves in a lane, and their formatters cost no attempt."""

import json
import subprocess
import sys

import pytest

from tests.support.calc import give_tools
from tests.support.git_setup import HOOKS_PATHS, give_guard, users_git
from tests.support.project import tasks

PRE_COMMIT = "pre-commit==4.7.0"
NODE_TOOLS = {
    "husky": "9.1.7",
    "lefthook": "2.3.3",
    "lint-staged": "16.4.0",
    "simple-git-hooks": "2.14.0",
}
FORMAT = "sed -i s/ugly/neat/"
CONFIGS = {
    ".gitignore": "node_modules\n",
    ".lintstagedrc.json": json.dumps({"*.txt": FORMAT}),
    ".simple-git-hooks.json": json.dumps({"pre-commit": "lint-staged"}),
    ".husky/pre-commit": "lint-staged\n",
    "lefthook.yml": f"""
pre-commit:
  commands:
    format: {{glob: "*.txt", run: "{FORMAT} {{staged_files}}", stage_fixed: true}}
""",
    ".pre-commit-config.yaml": f"""
repos:
- repo: local
  hooks: [{{id: format, name: format, entry: {FORMAT}, language: system, files: txt}}]
""",
}
INSTALLERS = {
    "husky": "husky",
    "lefthook": "lefthook install",
    "simple-git-hooks": "simple-git-hooks",
    "pre-commit": "pre-commit install",
}


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hook-managers")
    (folder / "package.json").write_text(json.dumps({"dependencies": NODE_TOOLS}))
    for command in (
        ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"],
        [sys.executable, "-m", "venv", "--without-pip", "venv"],
        [sys.executable, "-m", "pip", "--python", "venv", "install", "-q", PRE_COMMIT],
    ):
        subprocess.run(command, cwd=folder, check=True)
    programs = [folder / "node_modules/.bin" / name for name in NODE_TOOLS]
    return [*programs, folder / "venv/bin/pre-commit", "git-lfs"]


@pytest.fixture(autouse=True)
def managers(project, installed):
    give_tools(project, *installed)
    project.commit(CONFIGS)


@pytest.mark.parametrize("hooks_path", HOOKS_PATHS)
def test_installing_them_leaves_the_users_git_as_it_was(project, hooks_path):
    # Some of them refuse to follow another, so each starts from the lane's first state.
    undo = "git config --unset core.hooksPath || true; rm -f .git/hooks/*"
    setup = [f"{each}; {undo}" for each in (*INSTALLERS.values(), "git lfs install")]
    plan = tasks("shell: `echo FORBIDDEN > a`")
    project.commit({"planrun.toml": f"setup = {json.dumps(setup)}", "PLAN.md": plan})
    hooks = give_guard(project, hooks_path)
    before = users_git(project, hooks)

    assert "+FORBIDDEN" in project.run(code=1)
    assert users_git(project, hooks) == before


def test_a_package_whose_install_sets_up_hooks_needs_no_settings(project):
    seen = 'cat .git/hooks/pre-commit > "$OUT/installed"'
    package = {
        "scripts": {"prepare": f"{seen} && git config --local core.hooksPath .githooks"},
        "devDependencies": {"lefthook": NODE_TOOLS["lefthook"]},
    }
    project.commit({"package.json": json.dumps(package)})
    project.commit({"PLAN.md": tasks("shell: `echo ugly > a.txt`\ncheck: `test -d node_modules`")})
    project.sh("lefthook", "install")
    before = users_git(project)
    project.run()

    assert (users_git(project), project.read("a.txt")) == (before, "neat\n")
    assert str(project.scratch / "home/.local/state") in (project.out / "installed").read_text()


@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["in a lane", "in place"])
@pytest.mark.parametrize("installer", INSTALLERS.values(), ids=INSTALLERS)
def test_their_formatters_cost_no_attempt(project, installer, flags):
    project.commit({"PLAN.md": tasks("check: `grep neat a.txt`\nretries: 0")})
    project.sh(*installer.split())
    project.agent("echo ugly > a.txt", settings='review = "off"')
    before = users_git(project, project.root / ".husky")
    project.run(None, *flags)

    assert (project.git("show", "HEAD:a.txt"), project.ticks()) == ("neat", "x")
    assert (project.is_clean(), project.git("stash", "list")) == (True, "")
    assert users_git(project, project.root / ".husky") == before
