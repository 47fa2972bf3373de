import pytest

from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import CheckResult, Report
from planrun.engine.rules.verdicts import defers_checks, plan_checks
from tests.engine.helpers import AGENT, FAILED, MAJOR, MINOR, PASSED, SHELL, Play

EMPTY = CheckResult("test", "empty")


@pytest.mark.parametrize(
    ("body", "result", "phase"),
    [
        (SHELL, PASSED, Phase.ACCEPT),
        (SHELL, FAILED, Phase.FAILED),
        (SHELL, EMPTY, Phase.ACCEPT),
        (SHELL, CheckResult("own", "empty", "task"), Phase.FAILED),
        (f"{SHELL}\nretries: 2", FAILED, Phase.FAILED),
        (f"{SHELL}\nexpect: fail", FAILED, Phase.ACCEPT),
        (f"{SHELL}\nexpect: fail", CheckResult("own", "failed", "task"), Phase.FAILED),
        (AGENT, FAILED, Phase.WORK),
        ("retries: 0", FAILED, Phase.FAILED),
    ],
)
def test_where_a_check_result_takes_a_task(body, result, phase):
    assert Play(body).until("verify 1").verified(result).task.phase is phase


@pytest.mark.parametrize(
    ("body", "report", "results", "caveats", "ticks"),
    [
        (AGENT, Report(), [PASSED], [], (0,)),
        (AGENT, Report(), [EMPTY], ["no-check"], (0,)),
        (SHELL, None, [EMPTY], [], (0,)),
        (AGENT, Report(), [], ["deferred"], (0,)),
        ("expect: fail", Report(), [FAILED], ["test-first"], (0,)),
        ("expect: fail", Report(), [PASSED], [], (0,)),
        (AGENT, Report(findings=(MINOR,)), [PASSED], [], (0,)),
        (AGENT, Report(findings=(MAJOR,)), [PASSED], ["finding"], (0,)),
        (AGENT, Report(steps_left=(1,)), [PASSED], ["steps-left"], ()),
        ("Status: pending\n- [ ] a", Report(steps_left=(2,)), [PASSED], ["steps-left"], (2,)),
    ],
)
def test_the_caveats_and_ticks_of_an_accepted_task(body, report, results, caveats, ticks):
    verdict = Play(body).worked(report).verified(*results).end().task.verdict

    assert ([caveat.kind for caveat in verdict.caveats], verdict.steps) == (caveats, ticks)


def test_a_check_that_failed_at_the_start_is_tolerated_until_it_passes():
    play = Play(SHELL, SHELL, SHELL)
    play.run.tolerated = frozenset({"test"})

    play.until("verify 1").verified(FAILED).until("verify 3").verified(FAILED)

    assert [caveat.kind for caveat in play.task.verdict.caveats] == ["tolerated"]
    assert play.run.tasks["3"].phase is Phase.FAILED


def test_a_test_first_caveat_ends_when_the_checks_pass():
    play = Play("expect: fail", AGENT).until("verify 1").verified(FAILED).until("accept 2")

    assert play.task.verdict.caveats
    assert not play.end().task.verdict.caveats


def test_only_the_last_task_of_a_group_runs_the_plans_checks():
    text = "# Tasks\n\n## 1. Group\n\n- [ ] 1.1 One\n- [ ] 1.2 Two\n- [ ] 1.3 Three\n"
    play, deferred = Play(text=text), []

    for key in ("1.1", "1.2", "1.3"):
        deferred.append(defers_checks(play.until(f"verify {key}").run, play.run.tasks[key]))

    assert deferred == [True, True, False]


@pytest.mark.parametrize(("written", "checks"), [(None, ("found",)), (("test",), ("test",))])
def test_detected_checks_count_only_if_none_are_written(written, checks):
    assert plan_checks(Play(SHELL, checks=written).run, ["found"]) == checks
