"""Sends SIGKILL to the controller at each named point, and expects an undisturbed run's result.

Each point is tried the first time that it is reached, and a worker's points every time.
`PLANRUN_KILL_EVERY=1` tries them all every time.
"""

import os
import re
from unittest import mock

import pytest

from planrun.service import commands, starting, steering
from planrun.service.views import Action
from tests.support.machine import ROOT, make_environment
from tests.support.project import Project, tasks

SHARDS = 4
PLAN = tasks(
    'shell: `echo 1 >> "$OUT/effects"; echo 1 > a; echo more >> spec/spec.md`',
    "check: `test -e b`",
    'shell: `echo 3 >> "$OUT/effects"; touch undone`',
    'dependsOn: [2]\nconfirm: yes\nshell: `echo 4 >> "$OUT/effects"; touch d`',
    "skip: not today",
    settings={"checks": ["test ! -e broken"], "setup": ["touch tool"], "archive": True},
)


def settle(handle):
    """Does what an editor does on finding a run without its controller."""
    while True:
        steering.until_at_rest(handle)
        if not handle.interrupted:
            return
        steering.pick_up(handle)
        handle.refresh()


def play(folder, bin_folder, fault):
    folder.mkdir()
    project = Project(folder, make_environment(folder / "home", bin_folder))
    project.agent('echo 2 >> "$OUT/effects"; touch b')
    project.hook("pre-commit", "true")
    project.write({"spec/tasks.md": PLAN, "spec/spec.md": "spec\n"})
    env = {**project.env, "PLANRUN_FAULT": fault, "PLANRUN_FAULT_LOG": str(project.out / "points")}
    with mock.patch.dict(os.environ, env, clear=True):
        handle = starting.run_plan(project.root / "spec/tasks.md", starting.Options())
        settle(handle)
        project.commit({"theirs": ""}, "Move the branch")
        for verb, task in (("rollback", "3"), ("skip", "3"), ("approve", "4"), ("resume", None)):
            commands.carry_out(handle, Action(verb, "", task))
            settle(handle)
    result = {
        "state": (project.view().state, project.view().landed, project.states()),
        "tree": project.git("rev-parse", "HEAD^{tree}"),
        "subjects": sorted(subject.partition(" into ")[0] for subject in project.subjects()),
        "status": project.git("status", "--porcelain"),
        "plan": project.read("spec/completed/tasks.md"),
        "effects": project.lines_in("effects"),
    }
    return result, project.lines_in("points")


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("shard", range(SHARDS))
def test_a_kill_at_any_point_changes_nothing(tmp_path, bin_folder, shard):
    expected, reached = play(tmp_path / "undisturbed", bin_folder, "")
    assert expected["state"][1:] == (True, ["done", "done", "skipped", "done", "skipped"])
    assert (expected["effects"], expected["status"]) == (["1", "2", "3", "4"], "")
    source = "".join(path.read_text() for path in (ROOT / "server").rglob("*.py"))
    named = set(re.findall(r'fault_point\("([^"]+)"\)', source))
    assert named <= {point.partition("#")[0] for point in reached}

    every = os.environ.get("PLANRUN_KILL_EVERY")
    points = sorted(p for p in reached if every or p.endswith("#1") or re.match(r"work.*#2", p))
    for number, point in enumerate(points[shard::SHARDS]):
        result, passed = play(tmp_path / str(number), bin_folder, point)
        assert point in passed
        assert result == expected, f"after a kill at {point}"
    print(f"killed at {len(points[shard::SHARDS])} of {len(points)} points")
