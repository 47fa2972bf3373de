import pytest

from planrun.engine.commands.plan_edits import written_checks
from planrun.engine.messages import effects as fx
from planrun.engine.messages import requests as rq
from planrun.engine.messages.values import CheckResult, Report
from planrun.engine.messages.verdict import Examination
from planrun.engine.rules.doubts import open_doubts
from planrun.engine.scheduling.finish import stated_checks_due
from planrun.plan.model import StatedCheck
from planrun.plan.parse import parse
from tests.engine.helpers import AGENT, FAILED, PASSED, SHELL, Play
from tests.support.project import tasks

PROBE = "test -s made"
RUN = f"Run: `{PROBE}`"
MET, MISSED = CheckResult(PROBE, "passed", "task"), CheckResult(PROBE, "failed", "task")
AT_THE_END = {"stated_checks": (StatedCheck(PROBE, "the end"),), "review": False}


def doubts(play):
    return [(task.key, caveat.kind) for task, caveat in open_doubts(play.run)]


def test_an_agent_that_calls_the_check_wrong_leaves_a_doubt_and_no_failure():
    play = Play(RUN, retries=0).until("verify 1").verified(MISSED, PASSED)

    play.worked(Report("failed")).verified(MISSED, PASSED).until()

    assert (play.task.failures, play.run.rest) == (0, "waiting")
    assert doubts(play) == [("1", "stated-check")]


def test_an_agent_that_gives_up_is_believed_though_the_check_passes():
    play = Play(RUN, retries=0).until("verify 1").verified(MISSED, PASSED)

    assert play.worked(Report("failed")).verified(MET, PASSED).run.rest == "failed"


def test_a_check_of_the_plan_still_fails_the_task():
    assert Play(RUN, retries=0).until("verify 1").verified(MISSED, FAILED).run.rest == "failed"


def test_a_stated_check_does_not_confirm_that_nothing_needed_changing():
    play = Play(RUN, review=False).until("verify 1").verified(MET, PASSED, digest="")

    assert "changed nothing" in play.task.gate.reason


def test_an_edit_of_a_stated_check_waits_to_be_adopted():
    play = Play(AGENT, RUN).edit(AGENT, "Run: `test -s other`", adopt=False)

    assert play.run.tasks["2"].spec.checks == (PROBE,) and play.run.tasks["2"].entry.proposed
    plain, stating = tasks(AGENT), f"{tasks(AGENT)}\n## Verification\n- `{PROBE}`\n"
    assert written_checks(parse(plain)) == "" != written_checks(parse(stating))


@pytest.mark.parametrize(("checks", "due"), [(("test",), (PROBE,)), ((), ()), ((PROBE,), ())])
def test_the_plans_are_due_at_the_end_unless_checks_are_off_or_have_them(checks, due):
    play = Play(AGENT, AGENT, checks=checks, **AT_THE_END).until("work 2")

    assert stated_checks_due(play.run) == ()
    assert stated_checks_due(play.until("check").run) == due


@pytest.mark.parametrize("why", ["test-first", "skipped", "no developer"])
def test_no_developer_is_sent_after_work_that_the_plan_leaves_undone(why):
    last = {"test-first": "expect: fail", "skipped": "skip: later"}.get(why, SHELL)
    play = Play(SHELL, last, has_developer=why != "no developer", **AT_THE_END).until("check")

    play.end(fx.Checked((PASSED,), stated=(MISSED,))).until()

    assert play.begun[-2:] == ["check", "record"] and play.run.checked == play.run.head
    assert (list(play.run.tasks), play.run.rest) == (["1", "2"], "waiting")
    assert [kind for _, kind in doubts(play)] == ["stated-check"]


def test_a_rollback_takes_back_what_the_plans_check_showed_of_the_other_tasks():
    play = Play(AGENT, AGENT, checks=None, auto_land=False, **AT_THE_END).until("check")
    play.end(fx.Checked((), stated=(MET,), stated_examination=Examination("a", "b", (PROBE,))))
    assert (doubts(play), play.task.verdict.proof) == ([], (PROBE,))

    play.ask(rq.Rollback("2")).until()

    assert (doubts(play), play.task.verdict.proof) == ([("1", "no-check")], ())
