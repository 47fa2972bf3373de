import pytest

from planrun.engine.messages import effects as fx
from planrun.engine.messages import requests as rq
from planrun.engine.messages.values import Block
from tests.engine.helpers import AGENT, IN_CHECKOUT, SHELL, Play, steps

IN_PLACE = {"in_place": True}


@pytest.mark.parametrize(
    ("bodies", "options", "effects"),
    [
        ([SHELL], {}, [*steps(1), "check", "land"]),
        ([SHELL], {"auto_land": False}, [*steps(1), "check"]),
        ([SHELL], {"archive": True}, [*steps(1), "check", "land", "archive"]),
        ([SHELL], {"archive": True, "auto_land": False}, [*steps(1), "check"]),
        (
            [AGENT, AGENT],
            {"origin": IN_PLACE, "auto_land": False},
            ["land", *steps(1), "land", *steps(2), "land", "review", "check"],
        ),
        (
            [AGENT, IN_CHECKOUT],
            {},
            [*steps(1), "review", "check", "land", *steps(2), "land", "check"],
        ),
        ([AGENT, IN_CHECKOUT], {"auto_land": False}, [*steps(1), "review", "check"]),
    ],
)
def test_when_a_run_lands_by_itself(bodies, options, effects):
    assert Play(*bodies, **options).until().begun == effects


@pytest.mark.parametrize("bodies", [[SHELL], [SHELL, IN_CHECKOUT]])
def test_a_run_that_waits_lands_when_asked(bodies):
    play = Play(*bodies, auto_land=False).until()

    assert not play.run.landed
    assert play.ask(rq.LandRun()).until().run.is_landed


def test_a_run_with_open_tasks_cannot_land():
    with pytest.raises(rq.Refusal):
        Play(SHELL).ask(rq.LandRun())


@pytest.mark.parametrize(
    ("outcome", "following"),
    [(fx.BaseMoved(), ["merge", "check", "land"]), (fx.Blocked(Block("trouble", "No.")), [])],
)
def test_what_follows_a_landing_that_fails(outcome, following):
    play = Play(SHELL).until("land").end(outcome).until()

    assert play.begun == [*steps(1), "check", "land", *following]
    assert (play.run.completed, play.run.finished) == (True, bool(following))


def test_work_accepted_while_a_checkout_task_waited_is_reviewed_before_both_land():
    play = Play(f"{IN_CHECKOUT}\nconfirm: after", "dependsOn: []").until()
    before = len(play.begun)

    after = play.approve().until("land").begun[before:]

    assert after == ["record", "review", "check", "verify 1", "accept 1", "land"]


@pytest.mark.parametrize(("origin", "effects"), [(IN_PLACE, ["undo", "land"]), ({}, ["undo"])])
def test_a_rollback_in_place_reaches_the_checkout_though_the_run_pauses(origin, effects):
    play = Play(SHELL, f"{SHELL}\nconfirm: yes", origin=origin).until()
    before = len(play.begun)

    assert play.ask(rq.Rollback("1")).until().begun[before:] == effects


def test_a_run_can_be_finished_without_being_on_the_users_branch():
    play = Play(SHELL, auto_land=False).until()
    run = play.run
    assert (run.completed, run.finished, run.ended) == (True, False, False)

    play.ask(rq.LandRun(pull_request=True)).until("push").end(fx.Pushed("origin"))
    assert (run.finished, run.ended, run.is_landed) == (True, False, False)

    play.ask(rq.Arrived(run.head, "a squash"))
    assert (run.finished, run.ended, run.is_landed) == (True, True, True)
    with pytest.raises(rq.Refusal):
        play.ask(rq.Say("More"))


def test_a_run_in_place_lands_its_last_note_unasked():
    play = Play(SHELL, origin=IN_PLACE, auto_land=False).until("check").ask(rq.Say("Note"))

    assert play.until().begun[-3:] == ["record", "check", "land"]
