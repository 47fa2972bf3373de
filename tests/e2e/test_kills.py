"""Sends SIGKILL to the controller at named points, and expects an undisturbed run's result.

`PLANRUN_KILL_EVERY=1` tries every point of every scenario each time that it is reached.
"""

import json
import os
import re

import pytest

from tests.e2e.kill_scenarios import SCENARIOS, checked, queued, requested, steered
from tests.support import write_points
from tests.support.machine import ROOT, make_environment
from tests.support.project import Project
from tests.support.warm import call_warm

SHARES = [(steered, 0, 2), pytest.param(steered, 1, 2, marks=pytest.mark.extra)]
SHARES += [(requested, 0, 2), pytest.param(requested, 1, 2, marks=pytest.mark.extra)]
SHARES += [(scenario, 0, 1) for scenario in SCENARIOS if scenario not in (steered, requested)]
SETTLED = {"verified", "checked", "skipped", "warning"}
ONLY_ONCE = {"replied", "commented", "comments-sent", "work-submitted", "run-pushed"}


def journalled(project):
    entries = json.loads(project.planrun("log", "--json"))["entries"]
    return [entry["type"] for entry in entries if entry["type"] in ONLY_ONCE]


def play(scenario, folder, bin_folder, fault, **variables):
    folder.mkdir()
    project = Project(folder, make_environment(folder / "home", bin_folder))
    env = {**project.env, "PLANRUN_FAULT": fault, "PLANRUN_FAULT_LOG": str(project.out / "points")}
    call_warm(scenario, project, env | variables)
    # After a kill, what setup had made so far cannot be told from a person's files.
    remarks = [remark for remark in project.view().remarks if "by the run: tool." not in remark]
    result = {
        "state": (
            project.view().state,
            project.view().landed,
            [t.label for t in project.view().tasks],
        ),
        "tree": project.git("rev-parse", "HEAD^{tree}"),
        "subjects": sorted(subject.partition(" into ")[0] for subject in project.subjects()),
        "status": project.git("status", "--porcelain"),
        "kept": project.kept(),
        "named": [re.sub(r"\S*/\S*|\b[0-9a-f]{7}\b", "", remark) for remark in remarks],
        "effects": sorted(project.lines_in("effects")),
        "journalled": journalled(project),
    }
    return result, project.lines_in("points")


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(("scenario", "share", "shares"), SHARES)
def test_a_kill_at_any_point_changes_nothing(tmp_path, bin_folder, scenario, share, shares):
    own_points, effects = SCENARIOS[scenario]
    expected, reached = play(scenario, tmp_path / "undisturbed", bin_folder, "")
    assert expected["state"][1] and set(expected["state"][2]) <= SETTLED
    assert (expected["effects"], expected["status"]) == (effects, "")
    if scenario is steered:
        source = "".join(path.read_text() for path in (ROOT / "server").rglob("*.py"))
        named = set(re.findall(r'fault_point\("([^"]+)"\)', source))
        assert named - {point.partition("#")[0] for point in reached} == {"draft:written"}

    every = os.environ.get("PLANRUN_KILL_EVERY")
    points = sorted({p for p in reached if every or re.fullmatch(own_points, p)})[share::shares]
    assert points
    for number, point in enumerate(points):
        result, passed = play(scenario, tmp_path / str(number), bin_folder, point)
        assert point in passed
        assert result == expected, f"after a kill at {point}"
    print(f"killed at {len(points)} points")


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("scenario", "writes"),
    [
        pytest.param(checked, "show_as_a_mount_point", id="dot-git"),
        pytest.param(steered, "check_out_whole", marks=pytest.mark.extra, id="checkout"),
        pytest.param(queued, "Popen|os.rename", marks=pytest.mark.extra, id="queue"),
    ],
)
def test_a_kill_at_any_write_changes_nothing(tmp_path, bin_folder, scenario, writes):
    at_writes = {write_points.VARIABLE: "1"}
    expected, reached = play(scenario, tmp_path / "undisturbed", bin_folder, "", **at_writes)
    points = [point for point in reached if re.fullmatch(f"write:.*({writes}).*#1", point)]
    assert expected["state"][1] and points
    for number, point in enumerate(points):
        result, _ = play(scenario, tmp_path / str(number), bin_folder, point, **at_writes)
        assert result == expected, f"after a kill at {point}"
