"""Pause, cancel and recovery under Landlock. `tests/scenarios` has them under bubblewrap."""

import psutil
import pytest

from tests.support.project import held_until, tasks


@pytest.mark.parametrize("control", ["pause", "cancel"])
def test_under_landlock_a_stop_ends_the_agent_with_its_children(project, control):
    project.use_sandbox("landlock")
    project.agent(f'touch half; setsid sleep 600 & echo $! > "$OUT/child"; {held_until("never")}')
    project.run(tasks("check: `true`"), "--detach")
    pids = project.begun("never"), int(project.lines_in("child")[0])
    processes = list(map(psutil.Process, pids))
    project.planrun(control)

    assert psutil.wait_procs(processes, timeout=90)[1] == []
    assert "half" in project.git("ls-tree", project.view().tasks[0].saved_ref)


def test_under_landlock_an_agent_outlives_its_controller_and_runs_once(project):
    project.use_sandbox("landlock")
    project.agent(f'echo x >> "$OUT/ran"; {held_until("go")}; touch a')
    project.run(tasks("check: `true`"), "--detach")
    project.begun("go")
    project.kill_controller()
    project.release("go")
    project.planrun("resume")

    assert (project.lines_in("ran"), project.files()) == (["x"], ["a"])
    assert project.status()["sandbox"] == "landlock"
