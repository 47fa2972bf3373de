"""What would have to be granted for a refused command to work, and that in words."""

import json
import os
import shlex

from planrun.config.layers import user_file
from planrun.engine.messages.values import Grant
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.sandbox.refusals import Refusal


def grant_for(refusals: list[Refusal]) -> Grant:
    write, read = (
        tuple(dict.fromkeys(r.grant for r in refusals if r.access == access and r.grant))
        for access in ("write", "read")
    )
    return Grant(write, read)


def explain(ctx: EffectContext, refusals: list[Refusal]) -> str:
    """What happened, and the lines of settings that mend it."""
    said = [
        f"{verb} {', '.join(paths)}"
        for verb, access in (("write", "write"), ("reach", "read"))
        if (paths := [str(each.path) for each in refusals if each.access == access])
    ]
    happened, grant = f"The sandbox did not let it {' or '.join(said)}.", grant_for(refusals)
    lines = [
        f"`{key} = {json.dumps(paths, ensure_ascii=False)}`"
        for key, paths in (("write", grant.write), ("read", grant.read))
        if paths
    ]
    if not lines:
        return f"{happened} That is guarded: have it use its working folder, or $TMPDIR."
    files = [path for path in grant.write if not (path.endswith("/") or os.path.exists(path))]
    first = f"run `{shlex.join(['touch', *files])}`, and " if files else ""
    return f"{happened} If it needs that, {first}add {' and '.join(lines)} {in_own_settings(ctx)}."


def in_own_settings(ctx: EffectContext) -> str:
    repository = json.dumps(ctx.run.origin.home, ensure_ascii=False)
    return f"under `[repositories.{repository}.sandbox]` in {user_file()}"
