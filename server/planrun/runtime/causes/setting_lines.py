"""Words for a change of settings that works as it is typed."""

import json
from collections.abc import Iterable

from planrun.config.layers import PROJECT_FILE
from planrun.plan.parse import parse
from planrun.runtime.effect_context import EffectContext


def set_to(ctx: EffectContext, name: str, values: Iterable[str]) -> str:
    """Such as "put `copy = [".env"]` at the top of planrun.toml"."""
    listed = json.dumps(list(dict.fromkeys(values)), ensure_ascii=False)
    # What the plan sets would win over planrun.toml.
    if name in (parse(ctx.run.plan_text).settings or {}):
        return f"set `{name}: {listed}` in the plan's front matter"
    is_set = ctx.run.settings.get(name)
    return f"set `{name} = {listed}` {'in' if is_set else 'at the top of'} {PROJECT_FILE}"
