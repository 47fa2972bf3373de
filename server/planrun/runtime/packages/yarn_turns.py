"""Has lanes run Yarn 1 one at a time. Its installs corrupt each other through the cache."""

import re
import time
from contextlib import AbstractContextManager, nullcontext

from planrun.runtime.effect_context import EffectContext, Interrupted
from planrun.store.locks import Lock

_POLL_S = 0.05


def turn_for(ctx: EffectContext, command: str) -> AbstractContextManager[object]:
    """Waits until `command` may run. Only later versions of Yarn have `--immutable`."""
    if not re.search(r"\byarn\b", command) or "-immutable" in command:
        return nullcontext()
    while not (lock := Lock.try_take(ctx.paths.root / "yarn-cache.lock")):
        if ctx.wish != "go":
            raise Interrupted
        time.sleep(_POLL_S)
    return lock
