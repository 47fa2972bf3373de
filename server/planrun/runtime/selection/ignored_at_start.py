"""What git ignored in the user's checkout when the run began. No commit of the run takes it."""

import json
from collections.abc import Mapping
from pathlib import Path

from planrun.repo import untracked
from planrun.repo.git import Git
from planrun.runtime.effect_context import EffectContext
from planrun.store.atomic_write import private_folder, write_atomically

WAS_IGNORED = "git ignored it in your checkout"


def ignored_at_start(ctx: EffectContext) -> set[str]:
    """The first call of a run takes the list, and so must come before any worker."""
    record = ctx.paths.ignored_list(ctx.run.origin.id)
    return set(json.loads(record.read_text())) if record.exists() else _record(ctx, set())


def add_ignored_since(ctx: EffectContext, stamps: Mapping[str, str]) -> set[str]:
    """For a task that starts in the checkout, where it could un-ignore or move any of them.

    `stamps` are those of the untracked files there.
    """
    ignored = _record(ctx, ignored_at_start(ctx))
    by_stamp = {stamp: p for p, stamp in stamps.items() if stamp and untracked.is_under(p, ignored)}
    write_atomically(_stamps_file(ctx), json.dumps(ignored_by_stamp(ctx) | by_stamp).encode())
    return ignored


def ignored_by_stamp(ctx: EffectContext) -> dict[str, str]:
    """A file keeps its stamp when it is moved."""
    return dict(json.loads(_stamps_file(ctx).read_text())) if _stamps_file(ctx).exists() else {}


def _stamps_file(ctx: EffectContext) -> Path:
    return ctx.paths.ignored_list(ctx.run.origin.id).with_stem("ignored-stamps")


def _record(ctx: EffectContext, known: set[str]) -> set[str]:
    origin = ctx.run.origin
    checkouts = (Git(Path(folder)) for folder in {origin.home, origin.checkout})
    found = known.union(*map(untracked.ignored, checkouts))
    private_folder(ctx.paths.run(origin.id))
    write_atomically(ctx.paths.ignored_list(origin.id), json.dumps(sorted(found)).encode())
    return found
