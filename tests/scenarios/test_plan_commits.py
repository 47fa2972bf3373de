"""A task's commit holds its work and its tick. The rest of the plan has commits of its own."""

import pytest

from planrun.plan.parse import parse
from planrun.repo.checkout import find_checkout
from planrun.service.evidence.weigh import in_trailers
from tests.support.project import held_until, tasks

PROSE = "# Plan\n\nMy own notes.\n"
GATED = tasks("confirm: yes\nshell: `touch a`", "shell: `touch b`", "shell: `touch c`")


def added_to_the_plan(project):
    """By the subject of each commit that a run made: the lines that it added."""
    found = {}
    for line in project.git("log", "--reverse", "--format=%H %s", "--grep=Planrun-Run").split("\n"):
        commit, subject = line.split(" ", 1)
        diff = project.git("show", "--format=", commit, "--", "PLAN.md").splitlines()[4:]
        found[subject] = [each[1:] for each in diff if each.startswith("+") and each[1:]]
    return found


def verified(project):
    path, plan = project.root / "PLAN.md", parse(project.read())
    found = in_trailers(find_checkout(project.root), path, plan)
    return sorted(name for name, evidence in found.items() if evidence.verified)


@pytest.mark.parametrize("flags", [(), ("--in-place",)])
def test_prose_and_skips_wait_for_a_commit_of_their_own(project, flags):
    project.run(GATED, *flags, code=3)
    project.edit("# Plan\n", PROSE)
    project.planrun("skip", "2", "--reason", "Not now")
    project.planrun("approve", "1")
    said = project.planrun("watch")

    added = added_to_the_plan(project)
    assert list(added) == ["Part 1", "Part 3", "Update the plan: Plan"]
    assert added["Part 1"] == [
        "- [x] Do part 1",
        "## Execution Notes",
        "- Task 1: approved by Tester.",
    ]
    assert added["Part 3"] == ["- [x] Do part 3"]
    assert {"My own notes.", "skip: Not now"} <= set(added["Update the plan: Plan"])
    assert "governs" not in said and verified(project) == ["1", "3"]
    assert PROSE in project.git("show", "HEAD:PLAN.md")


@pytest.mark.parametrize("flags", [(), ("--in-place",)])
def test_a_renumbering_is_committed_first_and_outlasts_a_rollback(project, flags):
    project.run(GATED, *flags, code=3)
    project.edit("# Plan\n", PROSE)
    for number in (3, 2, 1):
        project.edit(f"### Task {number}", f"### Task {number + 1}")
    project.planrun("approve", "2")
    project.planrun("watch")

    added = added_to_the_plan(project)
    assert list(added) == ["Update the plan: Plan", "Part 1", "Part 2", "Part 3"]
    assert "My own notes." in added["Update the plan: Plan"]
    assert added["Part 1"][0] == "- [x] Do part 1" and added["Part 2"] == ["- [x] Do part 2"]
    assert verified(project) == ["2", "3", "4"] and project.is_clean()

    project.planrun("rollback", "2")
    assert sum(subject.startswith("Roll back") for subject in project.subjects()) == 3
    assert PROSE in project.read() and project.is_clean() and project.files() == []


def test_a_task_that_rewrites_the_plan_does_not_wipe_what_was_typed_meanwhile(project):
    step = f"{held_until('edit')}; (echo; echo Theirs.) >> PLAN.md"
    project.run(tasks(f"files: PLAN.md\nshell: `{step}`"), "--detach")
    project.begun("edit")
    project.edit("# Plan\n", PROSE)
    project.planrun("amend")
    project.release("edit")
    project.planrun("watch")

    assert PROSE in project.read() and "Theirs." in project.read() and project.is_clean()
    assert added_to_the_plan(project) == {
        "Update the plan: Plan": ["My own notes."],
        "Part 1": ["- [x] Do part 1", "Theirs."],
    }


@pytest.mark.parametrize("committed", [False, True])
def test_a_task_that_rewrites_the_plan_sees_earlier_edits_and_outlasts_later(project, committed):
    owner = "confirm: yes\nfiles: PLAN.md\nshell: `sed -i 's/^My own/Better/' PLAN.md`"
    project.run(tasks(owner, "confirm: yes\nshell: `true`"), code=3)
    project.edit("# Plan\n", PROSE)
    project.planrun("approve", "1")
    project.planrun("watch", code=3)
    project.edit("### Task 2", "Later.\n\n### Task 2")
    if committed:
        project.git("commit", "-qam", "Mine")
    project.planrun("approve", "2")
    project.planrun("watch")

    assert "Better notes." in project.read() and "Later." in project.read()
    assert project.ticks() == "xx" and project.is_clean()


def test_a_conflict_with_a_task_that_rewrites_the_plan_is_named(project):
    step = f"{held_until('edit')}; sed -i '1s/Plan/Theirs/' PLAN.md"
    project.run(tasks(f"files: PLAN.md\nshell: `{step}`"), "--detach")
    project.begun("edit")
    project.edit("# Plan\n", "# Mine\n")
    project.release("edit")

    assert "PLAN.md (your edits conflict with it)" in project.planrun("watch", code=None)
    assert project.read().startswith("# Mine") and project.ticks() == "x"
    assert project.git("show", "HEAD:PLAN.md").startswith("# Theirs")


def test_a_recovered_run_keeps_the_edits_that_no_commit_has_yet(project):
    project.run(tasks("confirm: yes\nshell: `touch a`", "confirm: yes\nshell: `touch b`"), code=3)
    project.edit("# Plan\n", PROSE)
    project.planrun("approve", "1")
    project.planrun("watch", code=3)
    project.planrun("pause")
    project.until("paused")
    project.planrun("recover", "PLAN.md", project.scratch / "new", "--apply", "--yes")

    assert PROSE in (project.scratch / "new/PLAN.md").read_text()
