"""What a prompt shares with the others of its run, and the files to which it points."""

import pytest

from tests.support.project import PASSING_REVIEW, held_until, says, tasks

READS = 'cat .planrun/briefing/*.md > "$OUT/read-$PLANRUN_TASK"'
PLAN = """\
# Shop

Work in {root}. Keep it all in {root}/src.

## Phase 1: Store

About storage.

- [ ] T001 Make the table
- [ ] T002 Fill the table

## Phase 2: Screen

About screens.

- [ ] T003 Show the table
"""


@pytest.mark.parametrize("where", ["ignored", "outside", "in place"])
def test_every_agent_can_read_the_rest_and_no_commit_or_check_sees_it(project, where):
    plan = project.scratch / "plan.md" if where == "outside" else project.root / "PLAN.md"
    text = PLAN.format(root=project.root)
    project.commit({".gitignore": "PLAN.md\n"} if where == "ignored" else {"PLAN.md": text})
    project.write({plan: text})
    commits = 'git add -A -- . ":!PLAN.md"; git commit -qm Mine' if where == "in place" else ""
    work = f'{READS}; touch "$PLANRUN_TASK.txt"\n{commits}\n{says(summary="I changed nothing.")}'
    project.agent(work, f"{READS}; {PASSING_REVIEW}")
    flags = ["--in-place"] if where == "in place" else []
    project.planrun("run", plan, "--check", "test ! -e .planrun/briefing", *flags)

    last, review = project.prompt("T003"), project.prompt("review", role="reviewer")
    opening = last.partition("## How to report")[0]
    assert project.prompt("T001").startswith(opening) and "T00" not in opening
    assert where == "in place" or (review.startswith(opening) and "in ./src." in opening)
    assert "Work in .." not in opening
    assert "About screens." in last and "About storage." not in last
    assert "Task T002, Fill the table. Changed `T002.txt`." in last
    assert "About storage." in review and "About screens." in review
    for reader in ("T003", "review"):
        read = (project.out / f"read-{reader}").read_text()
        assert "About storage." in read and "- T001.txt" in read
    assert "results.md" not in project.every_object() and not project.kept()
    assert not any((each / ".planrun/briefing").exists() for each in project.lanes())
    assert not (project.root / ".planrun/briefing").exists()


def test_a_link_does_not_lead_the_briefing_out_of_the_lane(project):
    (project.out / "linked").mkdir()
    (project.root / ".planrun").symlink_to(project.out / "linked")
    project.git("add", ".planrun")
    project.git("commit", "-qm", "Link")
    folder = """$(sed -n 's/^For you, .* are in `\\(.*\\)`.*/\\1/p' "$OUT"/prompt-*)"""
    work = f'cp "{folder}/plan.md" copy; ls -A .planrun/ > "$OUT/found"'
    project.agent(work, settings='review = "off"')
    project.run(tasks("check: `test -s copy`"))

    assert "Do part 1" in project.read("copy") and project.lines_in("found") == []


def test_a_lost_workers_briefing_is_not_taken_for_its_work(project):
    project.agent(f"touch debug.log; {held_until('work')}")
    project.run(tasks("check: `true`"), "--detach")
    project.lose_worker("work")
    project.planrun("cancel", "PLAN.md", code=None)

    [record] = project.root.glob(".git/planrun/runs/*/*/kept.json")
    assert "debug.log" in record.read_text() and "results.md" not in record.read_text()


def test_a_briefing_that_was_left_behind_is_never_committed(project):
    project.run(tasks("shell: `mkdir -p .planrun/briefing; touch .planrun/briefing/plan.md made`"))

    assert project.files() == ["made"]


def test_a_briefing_that_a_kill_left_in_the_checkout_is_not_the_users_file(project):
    project.agent("touch a", settings='review = "off"')
    project.commit({"PLAN.md": tasks("check: `true`")})
    project.write({".planrun/briefing/.gitignore": "*\n", ".planrun/briefing/plan.md": "old\n"})
    project.run(None, "--in-place")

    assert (project.view().remarks, project.kept(), project.files()) == ((), {}, ["a"])
