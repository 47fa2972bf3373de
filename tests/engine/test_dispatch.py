import pytest

from planrun.engine.messages import effects as fx
from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import Phase
from tests.engine.helpers import FAILED, IN_CHECKOUT, SHELL, Play

FREE = f"{SHELL}\ndependsOn: []"
FREE_IN_CHECKOUT = f"{IN_CHECKOUT}\ndependsOn: []"


@pytest.mark.parametrize(
    ("bodies", "parallel", "started"),
    [
        ([SHELL, SHELL], 2, [1]),
        ([FREE, FREE, FREE], 2, [1, 2]),
        ([FREE, FREE, f"{SHELL}\ndependsOn: [2]"], 1, [2]),
        ([f"{FREE}\nfiles: src/", f"{FREE}\nfiles: src/a.py", FREE], 2, [1, 3]),
        ([f"{FREE}\nfiles: a.py", f"{FREE}\nfiles: b.py"], 2, [1, 2]),
        ([f"{FREE}\nconfirm: yes", FREE], 1, [2]),
        ([f"{SHELL}\nskip: Not now", SHELL], 1, [2]),
        ([SHELL, f"{SHELL}\nskip: Not now", SHELL], 2, [1]),
        ([FREE, FREE_IN_CHECKOUT, FREE], 3, [1]),
    ],
)
def test_which_tasks_start(bodies, parallel, started):
    assert Play(*bodies, parallel=parallel).under_way == [f"work {key}" for key in started]


def test_a_gate_opens_though_no_lane_is_free():
    assert Play(FREE, f"{FREE}\nconfirm: yes").run.tasks["2"].gate


def test_tasks_take_turns_from_their_checks_to_their_acceptance():
    play = Play(FREE, FREE, parallel=2).until()

    assert play.begun[:6] == ["work 1", "work 2", "verify 1", "accept 1", "verify 2", "accept 2"]


def test_a_candidate_is_checked_again_if_the_head_moved_while_it_waited():
    play = Play(f"{FREE}\nconfirm: after", FREE).until()

    assert play.approve().under_way == ["verify 1"]


@pytest.mark.parametrize(
    ("bodies", "origin"), [([FREE_IN_CHECKOUT, FREE], {}), ([FREE, FREE], {"in_place": True})]
)
def test_a_task_in_the_checkout_runs_alone(bodies, origin):
    assert Play(*bodies, origin=origin, parallel=2).until("work 1").under_way == ["work 1"]


@pytest.mark.parametrize(("body", "phase"), [(FREE, Phase.DONE), (FREE_IN_CHECKOUT, Phase.PENDING)])
def test_failed_work_in_the_checkout_keeps_others_out_of_it(body, phase):
    play = Play(FREE_IN_CHECKOUT, body).until("verify 1").verified(FAILED).until()

    assert play.run.tasks["2"].phase is phase


@pytest.mark.parametrize(("body", "effect"), [(SHELL, "merge"), (IN_CHECKOUT, "verify 1")])
def test_a_retry_in_a_lane_first_takes_in_the_users_commits(body, effect):
    play = Play(body).until("verify 1").verified(FAILED)

    assert play.ask(rq.Retry("1")).under_way == [effect]


@pytest.mark.parametrize(("body", "kept"), [(SHELL, False), (IN_CHECKOUT, True)])
def test_an_edited_command_drops_its_work_only_in_a_lane(body, kept):
    play = Play(body).until("verify 1").verified(FAILED)

    assert bool(play.edit(body.replace("make", "other")).task.work) is kept


def test_nothing_starts_while_the_run_is_paused():
    play = Play(SHELL).ask(rq.Pause()).end(fx.Stopped())

    assert (play.under_way, play.run.rest) == ([], "paused")
    assert play.ask(rq.Continue()).until("work 1").begun[-2:] == ["merge", "work 1"]


def test_a_checkpoint_gets_a_worker_only_once_its_checks_have_failed():
    text = "# Implementation Plan\n\n- [x] 1. Build\n- [ ] 2. Checkpoint - Ensure all tests pass\n"
    play = Play(text=text)

    assert play.under_way == ["verify 2"]
    assert play.verified(FAILED).under_way == ["work 2"]


@pytest.mark.parametrize(
    ("body", "phase"), [("", Phase.SKIPPED), ("where: checkout", Phase.PENDING)]
)
def test_a_skip_line_that_an_agent_could_have_written_is_not_followed(body, phase):
    play = Play(body, SHELL).until("work 1").edit(body, f"{SHELL}\nskip: No", adopt=False)

    assert play.run.tasks["2"].phase is phase
