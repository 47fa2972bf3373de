"""What git ignored in the user's checkout when the run began. No commit of the run takes it."""

import json
from pathlib import Path

from planrun.repo import untracked
from planrun.repo.git import Git
from planrun.runtime.effect_context import EffectContext
from planrun.store.atomic_write import private_folder, write_atomically


def ignored_at_start(ctx: EffectContext) -> set[str]:
    """The first call of a run takes the list, and so must come before any worker."""
    origin = ctx.run.origin
    record = private_folder(ctx.paths.run(origin.id)) / "ignored.json"
    if not record.exists():
        checkouts = (Git(Path(folder)) for folder in {origin.home, origin.checkout})
        found = {path for git in checkouts for path in untracked.ignored(git)}
        write_atomically(record, json.dumps(sorted(found)).encode())
    return set(json.loads(record.read_text()))
