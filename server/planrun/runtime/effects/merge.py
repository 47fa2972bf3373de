"""Merge: moves the run's branch to a head that has other people's commits too."""

import json

import msgspec

from planrun.engine.messages import effects as fx
from planrun.runtime import run_branch
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.joining.join import join
from planrun.store.atomic_write import write_atomically


def merge(ctx: EffectContext, effect: fx.Merge) -> fx.Outcome:
    # Once the branch has moved, a second look would take the merge for somebody else's commit.
    if not (first_look := ctx.folder / "joined.json").exists():
        outcome = join(ctx, effect)
        if not isinstance(outcome, fx.HeadAt):
            return outcome
        write_atomically(first_look, json.dumps(msgspec.to_builtins(outcome)).encode())
    head = msgspec.convert(json.loads(first_look.read_text()), fx.HeadAt)
    if head.commit != ctx.run.head or (head.joined and head.joined.included):
        run_branch.move(ctx, head.commit)
    return head
