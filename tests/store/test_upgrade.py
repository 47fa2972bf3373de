"""Runs that a release began are finished by today's code. The releases come from git's history."""

import shutil
import sys

import pytest

from tests.support.machine import ROOT
from tests.support.project import held_until, tasks

RELEASES = ["d7d10fb"]


def install(project, release):
    # The first release would refuse that table.
    project.sandbox.clear()
    project.set_sandbox()
    installed = project.scratch / "installed"
    project.sh("git", "archive", "-o", project.scratch / "old.zip", f"{release}:server", cwd=ROOT)
    shutil.unpack_archive(project.scratch / "old.zip", installed)
    return installed


@pytest.mark.parametrize("controller", ["still waiting", "gone"])
@pytest.mark.parametrize("release", RELEASES)
def test_a_run_left_at_a_gate_on_its_diff_is_approved_and_lands(project, release, controller):
    installed = install(project, release)
    project.commit({"gone": "", "tool": "", "a.b": "", "a/b": ""})
    project.agent('echo "$PLANRUN_TASK $GIVEN_AT_THE_START" >> "$OUT/agents"; touch by-agent')
    step = 'echo 1 >> "$OUT/steps"; rm gone; chmod +x tool; echo new | tee a.b a/b café'
    # Task 2 moves the head past the gate, so the approved diff is checked and named once more.
    plan = tasks(
        f"confirm: after\nshell: `{step}`\ncheck: `touch $OUT/checked`",
        f"dependsOn: []\nshell: `{held_until('checked')}; touch other`",
        "dependsOn: [1]",
        settings={"checks": ["true"]},
    )
    project.commit({"PLAN.md": plan})
    env = {"PYTHONPATH": str(installed), "GIVEN_AT_THE_START": "kept"}
    began = project.sh(sys.executable, "-m", "planrun", "run", "PLAN.md", env=env, check=False)
    assert (began.returncode, project.states()) == (3, ["needs_approval", "done", "waiting"])
    assert list(installed.glob("planrun/**/*.pyc")), "the release ran, and not today's code"

    shutil.rmtree(installed)
    shutil.copytree(ROOT / "server", installed)
    if controller == "gone":
        project.kill_controller()
    project.planrun("approve", "PLAN.md", "1")

    assert project.until("completed").landed
    assert (project.ticks(), project.read("café"), project.is_clean()) == ("xxx", "new\n", True)
    assert project.lines_in("steps") == ["1"]
    assert project.lines_in("agents") == (["3"] if controller == "gone" else ["3", "kept"])
    assert "Planrun-Approved-By: Tester" in project.git("log", "--format=%B")
    assert "Sandbox: off" in project.planrun("status"), "it goes on as it began"


@pytest.mark.parametrize("release", RELEASES)
def test_a_step_at_work_goes_on_in_its_lane_which_then_gets_a_private_git(project, release):
    """The lane lies where that release made it on a Mac, and has all kinds of untracked files."""
    project.env["XDG_STATE_HOME"] = str(project.scratch / "home" / "Application Support")
    project.commit({".gitignore": ".env\ndist/\n"})
    project.write({".env": "A=1\n"})
    project.agent(
        'git config user.name Agent; git stash pop; cat .env dist/built > c; pwd > "$OUT/lane"'
    )
    settings = {"copy": [".env"], "setup": ['echo x >> "$OUT/setup"; mkdir -p gen; touch gen/tool']}
    plan = tasks(
        "shell: `mkdir dist; echo built > dist/built`",
        f'shell: `echo x >> "$OUT/steps"; touch gen/b; {held_until("step")}; touch b.log`',
        "check: `test -e gen/tool`",
        settings=settings,
    )
    project.commit({"PLAN.md": plan})
    project.write({"README.md": "half done\n"})
    project.git("stash")
    env = {"PYTHONPATH": str(install(project, release))}
    project.sh(sys.executable, "-m", "planrun", "run", "PLAN.md", "--detach", env=env)
    project.begun("step")
    project.kill_controller()
    project.release("step")
    said = project.run()

    assert (project.files(), project.read("c")) == (["c", "gen/b"], "A=1\nbuilt\n")
    assert (project.lines_in("steps"), project.lines_in("setup")) == (["x"], ["x"])
    assert (sorted(project.kept()), "b.log (a log)" in said) == (["b.log", "dist/built"], True)
    assert "Application Support" in (project.out / "lane").read_text()
    assert "Agent" not in project.read(".git/config")
    assert project.git("show", "stash:README.md") == "half done"


@pytest.mark.parametrize("release", RELEASES)
def test_an_unfinished_run_keeps_the_reading_that_it_began_with(project, release):
    project.agent('touch "by-$PLANRUN_TASK"', settings='review = "off"\nchecks = ["true"]')
    work = "# Export\n## Phase 1: Read\nRun: `test -e never`\n## Phase 2: Write\n"
    project.commit({"PLAN.md": f"{work}## Success Criteria\n- [ ] A\n- [ ] B\n  - confirm: yes\n"})
    env = {"PYTHONPATH": str(install(project, release))}
    project.sh(sys.executable, "-m", "planrun", "run", "PLAN.md", env=env, check=False)
    project.kill_controller()

    project.edit("# Export", "# Export rows")
    assert "Read as 2 tasks, as its run began" in project.planrun("show", "PLAN.md")
    project.planrun("approve", "PLAN.md", "b")
    assert project.until("completed").landed
    assert (project.ticks(), project.files()) == ("xx", ["by-a", "by-b"])
    assert "Read as 2 phases" in project.planrun("show", "PLAN.md")
