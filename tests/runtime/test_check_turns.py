from concurrent.futures import ThreadPoolExecutor

from planrun.runtime import check_turns
from planrun.runtime.check_turns import CheckTurns
from tests.support.machine import wait_for


def go_on():
    pass


def test_a_turn_that_hangs_gives_way_to_an_older_effect_that_must_be_alone(monkeypatch):
    monkeypatch.setattr(check_turns, "_LEAST_PATIENCE_S", 0)
    turns = CheckTurns()
    turns.admit(1), turns.admit(2)
    with ThreadPoolExecutor() as pool:
        with turns.side_by_side(2, go_on) as hanging:
            alone = pool.submit(turns.go_alone, 1, go_on)
            wait_for(lambda: hanging.must_give_way, "it is told to stop")
            assert not alone.done()
        alone.result()


def test_a_younger_effect_waits_to_be_alone_and_keeps_no_older_one_out():
    turns, waits = CheckTurns(), []
    turns.admit(1), turns.admit(2)
    with ThreadPoolExecutor() as pool:
        alone = pool.submit(turns.go_alone, 2, lambda: waits.append(None))
        wait_for(lambda: len(waits) > 1, "it waits")
        with turns.side_by_side(1, go_on):
            assert not alone.done()
        turns.forget_all_but([2])
        alone.result()
