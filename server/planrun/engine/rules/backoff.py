"""When something that is blocked tries again by itself."""

from dataclasses import replace

from planrun.engine.messages.values import Block

TRANSIENT_TRIES = 3
_LONGEST_WAIT_S = 1800

# The first wait, and how many waits there are before only a person can wake it.
_WAITS = {"transient": (2, TRANSIENT_TRIES), "rate-limit": (30, 100), "prerequisite": (30, 8)}


def with_wake_time(block: Block, earlier_blocks: int, now: float) -> Block:
    first_wait_s, waits = _WAITS.get(block.kind, (0, 0))
    if earlier_blocks >= waits:
        return block
    return replace(block, wake_at=now + min(first_wait_s * 2**earlier_blocks, _LONGEST_WAIT_S))
