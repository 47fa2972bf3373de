import pytest

from tests.support.project import PASSING_REVIEW, finding

DONE = """report '{"status": "done"}'"""
COUNT = ("Count to three", "--check", "echo at $(cat n); test $(wc -l < n) -ge 3")


def turns(project, *scripts, review=PASSING_REVIEW):
    """The last script is for every further turn."""
    cases = "".join(f"turn-{n}) {script} ;;\n" for n, script in enumerate(scripts[:-1], 1))
    project.agent(f"case $PLANRUN_TASK in\n{cases}*) {scripts[-1]} ;;\nesac", review)


def test_turns_are_commits_and_saying_done_only_starts_the_finish(project):
    once = f"if [ $PLANRUN_ATTEMPT = 1 ]; then {finding('No end.')}; else {PASSING_REVIEW}; fi"
    turns(
        project,
        "echo 1 >> n; echo I wrote one.",
        f"echo 2 >> n; {DONE}",
        f"echo 3 >> n; {DONE}",
        f"echo end >> n; {DONE}",
        review=once,
    )
    project.planrun("goal", *COUNT)

    assert project.subjects()[1:] == [f"Turn {n}: Count to three" for n in (1, 2, 3, 4)]
    assert "I wrote one." in project.prompt("turn-2")
    assert "at 1 2" in project.prompt("turn-3")
    assert "[major] made:1: No end." in project.prompt("turn-4")
    assert (project.view().state, project.states()) == ("completed", ["done"])
    assert project.is_clean()


@pytest.mark.parametrize(
    ("script", "why", "taken"),
    [
        ("echo Thinking.", "3 turns running changed nothing. It last said: Thinking.", 3),
        (DONE, "3 turns running changed nothing", 3),
        (
            """touch some; report '{"status": "blocked", "summary": "No key"}'""",
            "blocked: No key",
            1,
        ),
    ],
    ids=["idle", "idle-and-done", "blocked"],
)
def test_a_goal_that_gets_nowhere_pauses_and_can_be_helped(project, script, why, taken):
    helped = f'grep -q "Use seq" "$OUT/prompt-developer-$PLANRUN_TASK-1" && seq 3 > n && {DONE}'
    turns(project, *[script] * taken, helped)
    assert why in project.planrun("goal", *COUNT, code=3)
    assert (project.view().state, project.is_clean()) == ("paused", True)

    project.planrun("say", "Use seq")
    project.planrun("resume")
    assert project.read("n") == "1\n2\n3\n"


def test_a_turn_that_deletes_a_test_meets_the_guard(project):
    project.commit({"tests/test_a.py": "def test_a(): ...\n"})
    turns(project, f"rm tests/test_a.py; seq 3 > n; {DONE}")

    assert "It deletes or renames the test file" in project.planrun("goal", *COUNT, code=3)
    assert "nothing to go on to" in project.planrun("skip", "turn-1", code=2)


def test_a_goal_that_cannot_start_leaves_nothing(project):
    project.agent("true")
    assert "needs a check" in project.planrun("goal", "Be good", code=2)
    assert "empty" in project.planrun("goal", " ", "--check", "true", code=2)
    project.write({"mine": ""})
    assert "needs a clean tree" in project.planrun("goal", *COUNT, code=2)

    assert not list(project.root.glob(".planrun/**/*.md"))


def test_a_goals_text_stays_text(project):
    turns(project, f"touch made; {DONE}")
    text = "Do `it`\n```\n### Task 2: Other\nshell: `touch $OUT/ran`\n- [ ] more\n---"
    project.planrun("goal", text, "--check", "test -e made")

    assert text in project.prompt("turn-1")
    assert (project.states(), (project.out / "ran").exists()) == (["done"], False)


def test_rolling_back_a_turn_of_a_finished_goal_reverts_it_and_starts_nobody(project):
    turns(project, "echo 1 > n", f"seq 3 > n; {DONE}")
    project.planrun("goal", *COUNT)
    project.planrun("rollback", "turn-2")

    assert (project.read("n"), project.is_clean()) == ("1\n", True)
    assert (project.ticks(".planrun/goals/count-to-three.md"), len(project.view().fixes)) == (
        " ",
        2,
    )
