"""A worker asks, gives no report, or meets a rate limit."""

import pytest

from tests.support.machine import wait_for
from tests.support.made_up import GITHUB_TOKEN
from tests.support.project import PASSING_REVIEW, says, tasks

CHECKED = {"checks": ["true"], "review": "off"}
COUNTS = 'echo $PLANRUN_TASK >> "$OUT/calls"'
WHICH = "Which database?"


def asks_until_told(question):
    told = 'grep -q "reply: SQLite" "$OUT/prompt-developer-1-$PLANRUN_ATTEMPT"'
    return f"""
        {COUNTS}
        if [ $PLANRUN_TASK != 1 ]; then touch made-$PLANRUN_TASK
        elif {told}; then cp begun ended
        else echo half > begun; {question}; fi
    """


def test_a_question_holds_only_its_dependants_and_its_reply_reaches_the_next_attempt(project):
    project.agent(
        asks_until_told(says(status="question", question=WHICH, options=["SQLite", "Postgres"]))
    )
    plan = tasks("retries: 0", "dependsOn: [1]", "dependsOn: []", settings=CHECKED)
    said = project.run(plan, code=3)

    assert project.states() == ["blocked", "waiting", "done"]
    assert "Next: planrun reply PLAN.md 1" in said
    assert f"{WHICH} Options: SQLite | Postgres" in project.planrun("status")
    first = project.status()["tasks"][0]
    assert (first["question"], first["options"]) == (WHICH, ["SQLite", "Postgres"])
    assert "end with a `question`" in project.prompt("1")
    titles = [action.title for action in project.view().prompts[0].actions]
    assert titles[:3] == ["Reply", "Reply: SQLite", "Reply: Postgres"]

    # None of these is a reply, so the worker is not started to ask again.
    project.planrun("resume", code=3)
    project.planrun("amend")
    assert WHICH in project.planrun("reply", "PLAN.md", "1", code=2)
    assert "no open question" in project.planrun("reply", "3", "Yes", code=2)
    assert sorted(project.lines_in("calls")) == ["1", "3"]

    project.commit({"schema.sql": ""}, "Add the schema")
    project.planrun("reply", "PLAN.md", "1", "SQLite, please")
    project.planrun("watch")

    assert project.read("ended") == "half\n" and project.ticks() == "xxx" and project.is_clean()
    assert f"Task 1 asked: {WHICH} Reply from" in project.read()
    assert "SQLite, please" in project.prompt("2")
    assert "schema.sql" in project.files(project.view().tasks[0].commit)


@pytest.mark.parametrize(
    "ending",
    [
        says(status="blocked", question=WHICH),
        says(status="blocked", summary=f"I cannot go on. {WHICH}"),
        says(question=WHICH, options=[{"label": "SQLite", "why": "small"}]) + "; exit 1",
        # With no report at all, it is asked for one, which it gives without the task's prompt.
        f'if grep -q "without your report" "$OUT"/prompt-*; then {says(question=WHICH)}; '
        f'else echo "{WHICH}"; no_report; fi',
    ],
    ids=["blocked", "in the summary", "and exits 1", "in plain words"],
)
def test_a_question_in_any_form_spends_no_retry(project, ending):
    project.agent(f"{COUNTS}; {ending}")
    assert WHICH in project.run(tasks("check: `test -e ended`", settings=CHECKED), code=3)

    [task] = project.view().tasks
    assert (task.state, task.attempts) == ("blocked", 1) and WHICH in task.question


def test_a_retry_tells_the_worker_to_decide_and_a_question_keeps_no_secret(project):
    asks = says(status="question", question=f"Use {GITHUB_TOKEN}?", options=[GITHUB_TOKEN])
    project.agent(f"if [ $PLANRUN_ATTEMPT = 1 ]; then {asks}; else touch made; fi")
    said = project.run(tasks("", settings=CHECKED), code=3)
    assert GITHUB_TOKEN not in said + project.planrun("status", "--json")

    project.planrun("retry", "1")
    project.planrun("watch")
    assert "Decide it yourself" in project.prompt("1", 2)


def test_a_reviewer_that_asks_has_not_passed_the_work(project):
    project.agent("touch made", says(commit="$PLANRUN_COMMIT", status="question", question=WHICH))
    assert WHICH in project.run(tasks("", settings={"checks": ["true"]}), code=3)
    assert project.files() == []


def silent_worker(when_asked):
    return f"""
        {COUNTS}
        if grep -q "without your report" "$OUT/prompt-developer-1-$PLANRUN_ATTEMPT"; then
            {when_asked}
        else echo work >> made; echo "I will now write the rest."; no_report; fi
    """


def test_a_worker_with_no_report_and_no_proof_is_asked_and_may_say_that_it_failed(project):
    project.agent(silent_worker(says(status="failed", summary="I broke off.")))
    said = project.run(tasks("retries: 0", settings=CHECKED), code=1)

    assert "I broke off." in said and project.ticks() == " "
    assert "I will now write the rest." in project.prompt("1")


def test_it_is_asked_only_once_and_does_no_more_work_then(project):
    project.agent(silent_worker("echo more >> made; no_report"))
    project.run(tasks("", settings=CHECKED))

    assert project.lines_in("calls") == ["1", "1"]
    assert (project.read("made"), project.view().tasks[0].attempts) == ("work\n", 1)


def test_a_worker_with_a_proof_is_not_asked(project):
    project.agent(silent_worker("exit 1"))
    project.run(tasks("check: `test -e made`", settings=CHECKED))
    assert project.lines_in("calls") == ["1"] and project.view().tasks[0].verified


def test_exit_code_75_is_a_rate_limit(project):
    project.agent("if [ -e half ]; then touch whole; else touch half; exit 75; fi")
    project.run(tasks("retries: 0", settings=CHECKED), "--detach")
    wait_for(lambda: project.view().tasks[0].label == "rate-limited", "it waits")
    assert (project.view().state, project.view().prompts) == ("running", ())

    project.planrun("retry", "1")
    project.planrun("watch")
    assert project.files() == ["half", "whole"]


def test_a_blocked_task_that_is_retried_sees_the_users_new_commits(project):
    lacks = says(status="blocked", prerequisite="runtime", evidence="no tool.cfg")
    project.agent(f"if [ -e tool.cfg ]; then touch made; else {lacks}; fi")
    project.run(tasks("", settings=CHECKED), code=3)

    project.commit({"tool.cfg": ""})
    project.planrun("resume")
    assert project.files() == ["made", "tool.cfg"]


def test_a_report_that_was_asked_for_and_cannot_be_read_is_no_success(project):
    project.agent(silent_worker(says(status="failed", steps_left="all")))
    assert "malformed" in project.run(tasks("retries: 0", settings=CHECKED), code=1)


def test_a_reply_reaches_a_reviewer_that_asked_and_every_later_worker(project):
    review = f"""
        if [ $PLANRUN_ATTEMPT = 1 ]; then {says(question=WHICH)}; else {PASSING_REVIEW}; fi
    """
    project.agent(f"touch made; {says(question='Is that fine?', status='done')}", review)
    project.run(tasks("role: reviewer", settings=CHECKED | {"land": "ask"}), code=3)
    project.planrun("pause")
    project.planrun("reply", "1", "SQLite")
    project.planrun("watch")
    project.planrun("comment", "More")

    assert "fix-1 is done, and its worker also asks: Is that fine?" in project.planrun("resume")
    assert "reply: SQLite" in project.prompt("1", 2, "reviewer")
    assert "reply: SQLite" in project.prompt("fix-1")


def test_a_worker_that_never_reports_and_ends_on_a_question_needs_approval(project):
    project.agent('touch half; echo "English or German?"; no_report')
    said = project.run(tasks("", settings=CHECKED), code=3)
    assert "ended on a question: English or German?" in said and project.ticks() == " "
