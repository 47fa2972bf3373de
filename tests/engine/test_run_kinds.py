import pytest

from planrun.engine.messages import effects as fx
from planrun.engine.messages import requests as rq
from planrun.engine.messages.values import CheckResult, Report, Writing
from planrun.engine.run_kinds import kind_of
from planrun.engine.run_kinds.goal import IDLE_TURNS
from planrun.engine.scheduling.fix_tasks import MAX_FIX_ROUNDS
from tests.engine.helpers import AGENT, FAILED, MAJOR, PASSED, Play, steps


def plan():
    return Play(AGENT)


def goal():
    return Play(AGENT, origin={"goal": True})


def team(**writing):
    origin = {"writing": Writing("new.md", **writing)}
    return Play("role: pm", "role: techlead", origin=origin, checks=())


@pytest.mark.parametrize(
    ("play", "effects"),
    [
        (plan, [*steps(1), "review", "check", "land"]),
        (goal, [*steps("+turn-1"), "verify 1", "accept 1", "review", "check", "land"]),
        (team, [*steps(1), *steps(2), "check"]),
        (lambda: team(then_run=True), [*steps(1), *steps(2), "check", "hand-off"]),
    ],
)
def test_a_whole_run_of_each_kind(play, effects):
    done = play().until()

    assert (done.begun, done.run.finished) == (effects, True)


@pytest.mark.parametrize(
    ("play", "key", "prompt", "true"),
    [
        (plan, "1", "task", {"needs_worker", "expects_a_check"}),
        (goal, "1", "task", {"only_checks", "waits_for_fixes", "expects_a_check"}),
        (goal, "+turn-1", "turn", {"needs_worker", "is_provisional", "expects_a_check"}),
        (team, "1", "planning", {"needs_worker"}),
        (team, "2", "planning", {"needs_worker", "delivers_a_plan", "expects_a_check"}),
    ],
)
def test_what_each_kind_says_of_a_task(play, key, prompt, true):
    run = play().run
    kind, task = kind_of(run), run.tasks[key]
    questions = (
        "needs_worker expects_a_check only_checks waits_for_fixes is_provisional delivers_a_plan"
    )

    assert {name for name in questions.split() if getattr(kind, name)(task)} == true
    assert kind.prompt_kind(task) == prompt


@pytest.mark.parametrize(("play", "added"), [(plan, "+fix-1"), (goal, "+turn-2")])
def test_a_reviews_findings_become_a_fix_task_that_cannot_be_skipped(play, added):
    fixing = play().until("review").reviewed(MAJOR)

    assert fixing.under_way == [f"work {added}"]
    assert str(MAJOR) in fixing.run.tasks[added].spec.text
    with pytest.raises(rq.Refusal):
        fixing.ask(rq.SkipTask(added, "No"))


@pytest.mark.parametrize(("play", "may"), [(plan, True), (team, True), (goal, False)])
def test_whether_the_first_task_may_be_skipped(play, may):
    started = play()

    assert (kind_of(started.run).why_not_skip(started.task) is None) is may


@pytest.mark.parametrize(
    ("play", "cause", "held"),
    [
        (plan, "checks", True),
        (plan, "review", True),
        (goal, "checks", False),
        (goal, "review", True),
    ],
)
def test_only_a_goals_checks_get_unlimited_fix_tasks(play, cause, held):
    going = play()
    for _ in range(MAX_FIX_ROUNDS + 1):
        if cause == "checks":
            going.until("check").end(fx.Checked((FAILED,)))
        else:
            going.until("review").reviewed(MAJOR)

    assert (going.run.hold and going.run.hold.kind) == (cause if held else None)


@pytest.mark.parametrize(
    ("report", "following"),
    [
        (Report(says_done=True), ["verify 1"]),
        (Report(), ["work +turn-2"]),
        (Report("failed"), ["work +turn-2"]),
        (Report("blocked"), []),
    ],
)
def test_what_follows_a_goals_turn(report, following):
    assert goal().worked(report).until("accept +turn-1").end().under_way == following


@pytest.mark.parametrize("result", [FAILED, CheckResult("test", "empty")])
def test_a_goal_goes_on_until_a_check_passes(result):
    assert goal().until("verify 1").verified(result).under_way == ["work +turn-2"]


def test_a_goal_pauses_when_its_turns_change_nothing():
    play = goal()
    for _ in range(IDLE_TURNS):
        play.worked(Report()).verified(digest="").end()

    assert play.run.rest == "paused"


@pytest.mark.parametrize("key", ["1", "+turn-1"])
def test_a_goal_and_its_turn_are_rolled_back_together(key):
    assert goal().until().ask(rq.Rollback(key)).run.undoing == ("1", "+turn-1")


def test_a_goals_revert_lands_though_the_checks_fail():
    play = goal().until().ask(rq.Rollback("1")).until("check")

    assert play.end(fx.Checked((FAILED,))).under_way == ["land"]


def test_a_teams_plan_is_written_once_its_tech_lead_is_accepted():
    play = team().until("accept 2")

    assert kind_of(play.run).written_plan() is None
    assert kind_of(play.end().run).written_plan() == "new.md"


def test_a_goals_checks_are_deferred_from_its_turns_to_the_goal():
    tasks = goal().until().run.tasks

    assert (tasks["+turn-1"].candidate.results, tasks["1"].candidate.results) == ((), (PASSED,))


def test_a_goal_takes_another_turn_though_no_fix_round_is_left():
    play = goal().until("verify 1")
    play.run.fix_rounds = MAX_FIX_ROUNDS

    assert play.verified(FAILED).under_way == ["work +turn-2"]
