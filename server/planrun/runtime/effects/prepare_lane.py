"""Sets up a lane that no task has asked for yet."""

from functools import partial

from planrun.engine.messages import effects as fx
from planrun.runtime.checks.side_by_side import in_a_turn
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.lane import LaneWorkdir


def prepare_lane(ctx: EffectContext, effect: fx.PrepareLane) -> fx.Checked:
    """A setup may use what the first checks use, such as a database, so it counts as company."""
    failed, _ = in_a_turn(ctx, partial(LaneWorkdir(ctx).prepare, effect.commit))
    return fx.Checked((failed,) if failed else ())
