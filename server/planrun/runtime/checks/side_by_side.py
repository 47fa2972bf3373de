"""A failure beside other checks counts only once it has happened alone."""

from collections.abc import Callable
from typing import TypeVar

from planrun.runtime.effect_context import EffectContext
from planrun.runtime.notices import Collided

Result = TypeVar("Result")


def in_its_turn(ctx: EffectContext, attempt: Callable[[], Result]) -> Result:
    with ctx.turns.side_by_side(ctx.effect_id, ctx.stop_if_unwanted):
        return attempt()


def alone_if_it_fails(
    ctx: EffectContext,
    what: str,
    attempt: Callable[[], Result],
    has_failed: Callable[[Result], object],
) -> Result:
    """Gives a pass, or a failure that no other check can have caused.

    After a failure the effect stays alone, for whatever it runs to find out why.
    """
    with ctx.turns.side_by_side(ctx.effect_id, ctx.stop_if_unwanted) as turn:
        result = attempt()
    if not has_failed(result):
        return result
    if turn.was_crowded:
        ctx.say(f"{what} failed beside other checks, and is tried alone")
    ctx.turns.go_alone(ctx.effect_id, ctx.stop_if_unwanted)
    if turn.was_crowded and not has_failed(result := attempt()):
        ctx.turns.one_at_a_time = True
        ctx.turns.rejoin(ctx.effect_id)
        ctx.tell(Collided(what))
    return result
