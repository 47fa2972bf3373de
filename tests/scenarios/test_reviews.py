import json

import pytest

from tests.support.project import PASSING_REVIEW, finding, tasks

CHECKED = {"checks": ["true"]}
WORK = 'echo "$PLANRUN_TASK" >> made'


def by_name(**reviews):
    """One script for all reviewers, which tells them apart by name."""
    cases = "".join(f"{name}) {script} ;;\n" for name, script in reviews.items())
    note = 'echo $PLANRUN_TASK >> "$OUT/reviews"'
    return f"{note}\ncase $PLANRUN_TASK in\n{cases}*) {PASSING_REVIEW};;\nesac"


def once(problem):
    return f"if [ $PLANRUN_ATTEMPT = 1 ]; then {finding(problem)}; else {PASSING_REVIEW}; fi"


@pytest.mark.parametrize(
    ("review", "why"),
    [
        (f"touch mine; {PASSING_REVIEW}", "It changed mine"),
        ("""report '{"commit": "0123456789", "findings": []}'""", "names commit 0123456789"),
        ("true", "no `planrun-report` block"),
    ],
    ids=["edits", "wrong-commit", "empty"],
)
def test_a_further_review_that_does_not_count_holds_the_run(project, review, why):
    project.set_sandbox(mode="off")
    project.agent(WORK, by_name(security=review), "[reviewers.security]")
    said = project.run(tasks("", settings=CHECKED), code=3)

    assert "The reviewer `security` gave no usable review in 3 tries" in said
    assert why in said
    assert not (project.root / "made").exists()
    assert "is required" in project.planrun("skip", "security", "--reason", "slow", code=2)


def test_what_all_reviewers_find_goes_to_one_fix_and_all_look_again(project):
    reviews = by_name(review=once("It leaks."), security=once("It is open."))
    project.agent(WORK, reviews, "[reviewers.security]\nprompt = 'Think of thieves.'")
    project.run(tasks("", settings=CHECKED))

    assert "It leaks.\n[major] made:1: It is open." in project.prompt("fix-1")
    assert sorted(project.lines_in("reviews")) == ["review", "review", "security", "security"]
    assert "## Your role\n\nThink of thieves." in project.prompt("security", role="reviewer")
    assert (project.read("made"), project.view().state) == ("1\nfix-1\n", "completed")


def test_an_optional_review_is_waived_only_with_a_reason(project):
    project.agent(WORK, by_name(style=finding("Ugly.")), "[reviewers.style]\nrequired = false")
    project.run(tasks("", settings=CHECKED), code=3)
    assert project.read("PLAN.md").count("[x]") == 1 and len(project.view().fixes) == 3
    assert "Waive the style review" in [action.title for action in project.view().actions]

    assert "Say why" in project.planrun("skip", "style", code=2)
    assert "is required" in project.planrun("skip", "review", "--reason", "no", code=2)
    project.planrun("skip", "style", "--reason", "a matter of taste")
    project.planrun("watch")

    assert (project.view().state, project.view().landed) == ("completed_with_findings", True)
    assert "Review style waived by" in project.read()
    assert "## Skipped\n\n- Review style: a matter of taste" in project.planrun("report")


def test_a_reviewer_that_cannot_deliver_gives_way_to_its_fallbacks(project):
    silent = json.dumps(["sh", "-c", 'echo silent >> "$OUT/reviews"'])
    project.agent(
        WORK,
        by_name(),
        f'[reviewers.second]\ncommand = {silent}\nfallbacks = ["codex", "scripted"]\n'
        '[roles.reviewer]\nagent = "claude"\nfallbacks = ["scripted"]',
    )
    said = project.run(tasks("", settings={**CHECKED, "parallel": 1}))

    assert sorted(project.lines_in("reviews")) == ["review", "second", *["silent"] * 3]
    assert said.count("gives way to its fallback") == 3


def test_a_reviewer_in_the_plan_sends_its_findings_to_a_developer_and_looks_again(project):
    project.agent(WORK, by_name(**{"2": once("Off by one.")}))
    project.run(tasks("", "role: reviewer", settings=CHECKED))

    assert "[major] made:1: Off by one." in project.prompt("fix-1")
    assert "+fix-1" in project.prompt(2, attempt=2, role="reviewer")
    assert project.states() == ["done", "done"]


def test_a_reviewer_in_the_plan_must_name_its_commit(project):
    project.agent(WORK, by_name(**{"2": "echo Looks good."}))
    said = project.run(tasks("", "role: reviewer\nretries: 1", settings=CHECKED), code=1)

    assert "The review does not count" in said
    assert project.ticks() == "x "


def test_a_rollback_takes_the_review_back_too(project):
    mended = f"if grep fix made; then {PASSING_REVIEW}; else {finding('Not mended.')}; fi"
    project.agent(WORK, mended)
    project.run(tasks("", settings={**CHECKED, "land": "ask"}))
    project.planrun("rollback", "fix-1")
    project.planrun("resume")
    project.planrun("land")

    assert project.read("made") == "1\nfix-2\n"


def test_a_waiver_drops_the_fix_that_only_that_review_asked_for(project):
    work = f"[ $PLANRUN_TASK = 1 ] && {WORK}"
    project.agent(work, by_name(style=finding("Ugly.")), "[reviewers.style]\nrequired = false")
    project.run(tasks("", settings={**CHECKED, "retries": 0}), code=1)
    project.planrun("skip", "style", "--reason", "a matter of taste")
    project.planrun("watch")

    assert project.view().landed


def test_resuming_grants_a_reviewer_in_the_plan_more_rounds(project):
    fourth = f"if grep fix-4 made; then {PASSING_REVIEW}; else {finding('Again.')}; fi"
    project.agent(WORK, fourth)
    project.run(tasks("", "role: reviewer", settings=CHECKED), code=1)
    project.planrun("resume")

    assert len(project.view().fixes) == 4
