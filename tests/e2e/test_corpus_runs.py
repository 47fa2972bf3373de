"""One real plan from each tool, unchanged, run to its end by a scripted agent."""

import json
import shutil

import pytest

from planrun.plan.parse import parse
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.machine import ROOT

pytestmark = needs_corpus

OPENSPEC = ROOT / "tests/e2e/tools/node_modules/@fission-ai/openspec/bin/openspec.js"
WORK = 'mkdir -p work; echo done > "work/$PLANRUN_TASK"'
CHECK = 'echo "${PLANRUN_TASK:-plan}" >> "$OUT/checked"'


def run_to_the_end(project, sample, path):
    """Gives the ids of the tasks after which the check ran."""
    before = (CORPUS / sample).read_bytes().decode()
    project.commit({path: before})
    project.agent(WORK)
    # The plan's own commands are for its own project.
    read = parse(before)
    stated = (*read.stated_checks, *(c for task in read.tasks for c in task.spec.stated_checks))
    dropped = (f"--drop-check={check.command}" for check in stated)
    project.planrun("run", path, "--check", CHECK, *dropped)

    after = project.read(path)
    changes = {(old, new) for old, new in zip(before, after, strict=True) if old != new}
    assert changes == {(" ", "x")}
    assert after.replace("[x]", "[ ]") == before.replace("[x]", "[ ]")
    plan = parse(after)
    assert all(task.done for task in plan.tasks)
    assert project.status()["landed"] and project.is_clean()
    worked = {file.name for file in (project.root / "work").iterdir()}
    assert worked == {task.id for task in parse(before).tasks if not task.done}
    return [name for name in project.lines_in("checked") if name in worked]


@pytest.mark.parametrize(
    ("sample", "path", "checked"),
    [
        (
            "ralphex/umputun-ralphex-max-external-iterations.md",
            "docs/plans/iterations.md",
            ["1", "2", "3"],
        ),
        (
            "superpowers/obra-superpowers-pi-extension-and-evals.md",
            "docs/superpowers/plans/extension.md",
            ["1", "2", "3", "4"],
        ),
        (
            "speckit/akiojin-unity-mcp-server-spec-4tyqsgzk.md",
            "specs/001-snippets/tasks.md",
            ["T002", "T008", "T010", "T012"],
        ),
        (
            "kiro/108yen-task-orchestrator-mcp-task-management-mcp-server.md",
            ".kiro/specs/criteria/tasks.md",
            ["17.8"],
        ),
    ],
    ids=["ralphex", "superpowers", "speckit", "kiro"],
)
def test_a_real_plan_runs(project, sample, path, checked):
    assert run_to_the_end(project, sample, path) == checked


def test_openspec_counts_its_plan_as_complete(project):
    node = shutil.which("node")
    if not node or not OPENSPEC.exists():
        pytest.fail("The OpenSpec CLI is missing. Run `npm ci` in tests/e2e/tools.")

    def progress():
        quiet = {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "CI": "true"}
        listing = project.sh(node, OPENSPEC, "list", "--json", env=quiet).stdout
        (change,) = json.loads(listing)["changes"]
        return change["completedTasks"], change["totalTasks"], change["status"]

    sample = "openspec/Soju06-codex-lb-add-request-log-cost-breakdown.md"
    path = "openspec/changes/costs/tasks.md"
    project.commit({"openspec/changes/costs/proposal.md": "## Why\nTo show costs.\n"})
    project.write({path: (CORPUS / sample).read_bytes()})
    assert progress() == (0, 8, "in-progress")
    assert run_to_the_end(project, sample, path) == ["1.2", "2.2", "3.2", "4.2"]
    assert progress() == (8, 8, "complete")
