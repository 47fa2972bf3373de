"""Tasks with no box to tick: their commits are their record."""

import json
import re

import pytest

from planrun import service
from planrun.plan.parse import parse
from planrun.service.plans import workspace

PLAN = """\
# Shop

### Task 1: Write the parser

It reads commas.

### Task 2: Look around
role: researcher

### Task 3: Pack it
shell: `echo pack >> "$OUT/ran"; touch pack`
check: `test -e pack`
"""
WORK = 'echo "$PLANRUN_TASK" >> "$OUT/ran"; [ "$PLANRUN_ROLE" = researcher ] || echo x >> parser'


@pytest.fixture(autouse=True)
def agent(project):
    project.agent(WORK, settings='review = "off"\nchecks = ["true"]')


def done(path, text=None):
    return sorted(service.done_without_a_box(parse(text or path.read_text()), path))


def boxed(text, mark=" "):
    return re.sub(r"(?m)^### Task \d: (.*)\n(\w+: .*\n)*", rf"\g<0>\n- [{mark}] \1\n", text)


@pytest.mark.parametrize("place", ["uncommitted", "outside"])
def test_a_clone_knows_what_has_landed(project, place, monkeypatch):
    clone, name = project.scratch / "clone", "../x.md" if place == "outside" else "PLAN.md"
    project.write({name: PLAN})
    project.planrun("run", name, "--task", "2")
    project.git("clone", "-q", ".", clone)
    path = (clone / name).resolve()
    path.write_text(PLAN)
    monkeypatch.setattr(workspace, "_folders", (clone,))

    shown = json.loads(project.planrun("show", name, "--json", cwd=clone))
    assert [task["done"] for task in shown["tasks"]] == [True, True, False]
    assert done(path, PLAN.replace("Task 1", "Task 0").replace("Task 2", "Task 1")) == ["0", "1"]
    assert done(path, PLAN.replace("parser", "pasrer")) == ["1", "2"]
    assert done(path, PLAN.replace("commas", "tabs")) == ["2"]
    assert done(path, boxed(PLAN)) == done(path, boxed(PLAN, "x")) == ["1", "2"]
    assert done(path, "# Other\n\n### Task 1: Look around\n\n### Task 2: Go home\n") == []

    project.planrun("run", name, cwd=clone)
    assert project.lines_in("ran") == ["1", "2", "pack"]
    assert done(path, PLAN.replace("Pack it", "Make the box")) == ["1", "2", "3"]


def test_it_is_verified_run_again_by_name_and_open_once_taken_back(project):
    path = project.root / "PLAN.md"
    project.run(PLAN)
    assert "Nothing is left" in project.run(None, "--again")
    assert "[x] 3" in project.planrun("show")
    project.commit({"PLAN.md": PLAN.replace("commas", "cmomas")})
    assert "3 hold" in project.planrun("verify")
    project.run(None, "--task", "1")
    assert project.lines_in("ran") == ["1", "2", "pack", "1"]

    project.write({"PLAN.md": boxed(project.read(), "x")})
    project.planrun("rollback", "2")
    assert (done(path), project.ticks()) == (["1"], "x  ")


def test_a_rebase_onto_a_renumbered_plan_credits_no_other_task_and_keeps_a_revert(project):
    project.commit({"PLAN.md": PLAN})
    project.git("branch", "upstream")
    project.run()
    project.git("revert", "--no-edit", "HEAD")
    project.git("switch", "-q", "upstream")
    first = "### Task 1: Plan the work\n\n### Task 9"
    project.commit({"PLAN.md": PLAN.replace("### Task 1", first)})
    project.git("rebase", "-q", "upstream", "main")
    project.git("clone", "-q", ".", "../clone")
    assert done(project.root / "PLAN.md") == done(project.scratch / "clone/PLAN.md") == ["2", "9"]


def test_a_commit_of_the_first_release_counts_by_the_plan_that_it_holds(project):
    project.commit({"PLAN.md": PLAN})
    for subject, task in (("Write the parser", 1), ("Something else", 3)):
        trailers = f"Planrun-Run: a\nPlanrun-Plan: PLAN.md\nPlanrun-Task: {task}"
        project.git("commit", "-q", "--allow-empty", "-m", subject, "-m", trailers)
    assert done(project.root / "PLAN.md") == ["1"]


def test_boxes_that_are_added_during_a_run_get_their_ticks(project):
    project.run(f"{PLAN}confirm: yes\n", "--task", "1")
    project.run(code=3)
    project.write({"PLAN.md": boxed(project.read())})
    project.planrun("amend")
    project.planrun("approve", "3")
    project.planrun("watch")
    assert (project.ticks(), project.is_clean()) == ("xxx", True)
    assert project.lines_in("ran") == ["1", "2", "pack"]
    assert project.planrun("show").count("\n      checked") == 2
