"""What git ignored in the user's checkout when the run began. No commit of the run takes it."""

import json
from pathlib import Path

from planrun.repo import untracked
from planrun.repo.git import Git
from planrun.runtime.effect_context import EffectContext
from planrun.store.atomic_write import private_folder, write_atomically


def ignored_at_start(ctx: EffectContext) -> set[str]:
    """The first call of a run takes the list, and so must come before any worker."""
    record = ctx.paths.ignored_list(ctx.run.origin.id)
    return set(json.loads(record.read_text())) if record.exists() else _record(ctx, set())


def add_ignored_since(ctx: EffectContext) -> set[str]:
    """For a task that starts in the checkout, where it could un-ignore those as well."""
    return _record(ctx, ignored_at_start(ctx))


def _record(ctx: EffectContext, known: set[str]) -> set[str]:
    origin = ctx.run.origin
    checkouts = (Git(Path(folder)) for folder in {origin.home, origin.checkout})
    found = known.union(*map(untracked.ignored, checkouts))
    private_folder(ctx.paths.run(origin.id))
    write_atomically(ctx.paths.ignored_list(origin.id), json.dumps(sorted(found)).encode())
    return found
