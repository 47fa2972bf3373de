"""A result beside other checks counts only if they cannot have caused it."""

from collections.abc import Callable
from itertools import count
from typing import TypeVar

from planrun.runtime.check_turns import Turn
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.notices import Collided

Result = TypeVar("Result")


def in_a_turn(ctx: EffectContext, attempt: Callable[[], Result]) -> tuple[Result, Turn]:
    """An attempt that is stopped to make way for another effect is made again."""
    while True:
        with ctx.turns.side_by_side(ctx.effect_id, ctx.stop_if_unwanted) as turn:
            result = attempt()
        if not turn.must_give_way:
            return result, turn


def repeatable(attempt: Callable[[], Result], undo: Callable[[], object]) -> Callable[[], Result]:
    """For an attempt that leaves changes behind: each but the first begins with `undo`."""
    tries = count()

    def afresh() -> Result:
        if next(tries):
            undo()
        return attempt()

    return afresh


def again_alone_if_in_doubt(
    ctx: EffectContext,
    what: str,
    attempt: Callable[[], Result],
    has_failed: Callable[[Result], object],
) -> tuple[Result, Result]:
    """Gives the first result, and the one that counts.

    A failure is in doubt if other checks ran beside it. So is a pass, if a server had a fixed port
    open then: the check may have talked to another lane's. After a failure the effect stays alone,
    for whatever it runs to find out why.
    """
    first, turn = in_a_turn(ctx, attempt)
    if not (turn.port or has_failed(first)):
        return first, first
    if turn.was_crowded:
        ctx.say(f"{what} ran beside other checks, and is tried alone")
    if turn.port:
        _take_turns(ctx, f"Port {turn.port} was opened while checks ran side by side")
    ctx.turns.go_alone(ctx.effect_id, ctx.stop_if_unwanted)
    if not turn.was_crowded:
        return first, first
    again = attempt()
    if has_failed(first) and not has_failed(again):
        _take_turns(ctx, f"{what} failed beside other checks and passed alone, so it may be flaky")
    return first, again


def _take_turns(ctx: EffectContext, why: str) -> None:
    ctx.turns.one_at_a_time = True
    ctx.tell(Collided(why))
