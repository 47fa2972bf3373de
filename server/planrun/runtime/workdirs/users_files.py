"""Guards what only the user's checkout has against an agent there: ignored files, the stash."""

import re
from collections.abc import Mapping

from planrun.repo import untracked
from planrun.repo.files import copy_small, move_out, remove
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.by_name import as_litter
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.runtime.selection.keeping import keep_files, name_files
from planrun.workers.agents.prompt_parts.briefing import BRIEFING_FILES

_REWRITTEN_BY_A_TOOL = re.compile(
    r"^\.planrun/|(^|/)\.(idea/workspace\.xml$|(vs|next|nuxt|svelte-kit|angular|astro|direnv)/)"
)
"""Chats, editors and dev servers change these while an agent works, so only their loss is news."""


def back_up(ctx: EffectContext, stamps: Mapping[str, str]) -> None:
    """`stamps` are those of the untracked files."""
    ignored = {path: stamps[path] for path in _ignored(ctx, stamps)}
    copy_small(ctx.git.folder, ignored, ctx.folder / "ignored")
    (ctx.folder / "stash").write_text("\n".join(_stash(ctx)))


def keep_what_was_replaced(
    ctx: EffectContext, before: Mapping[str, str], now: Mapping[str, str]
) -> None:
    """Keeps the old version of each ignored file that was changed or deleted."""
    copies, still_there = ctx.folder / "ignored", set(now.values())
    fates = {
        path: "changed" if path in now else "deleted"
        for path in _ignored(ctx, before)
        if before[path] != now.get(path) and (path in now or before[path] not in still_there)
        if not (path in now and _REWRITTEN_BY_A_TOOL.search(path))
    }
    copied = {path: fate for path, fate in fates.items() if (copies / path).exists()}
    aside = ctx.paths.set_aside(ctx.run.origin.id)
    keep_files(ctx, "replaced", copied, copies, aside, move_out)
    named = {file.path for kept in ctx.all_kept() for file in kept.files}
    lost = (p for p in fates if p not in now and not untracked.is_under(p, named))
    name_files(ctx, "deleted", dict.fromkeys(lost, ""), "")
    remove(copies)


def keep_dropped_stashes(ctx: EffectContext) -> str:
    """Gives the reason why the attempt fails, if an entry of the user's stash has gone."""
    record = ctx.folder / "stash"
    before, now = record.read_text().split() if record.exists() else [], _stash(ctx)
    dropped = [commit for commit in before if commit not in now]
    paths: list[str] = []
    for commit in dropped:
        files = ctx.git.paths("diff", "--name-only", "-z", f"{commit}^", commit, "--")
        ref = ctx.keep(f"stash/{commit[:12]}", commit)
        name_files(ctx, "stash", dict.fromkeys(files or ["untracked files"], ""), ref)
        paths += files
    if not dropped:
        return ""
    return (
        f"It popped or dropped the user's stash, of changes to {', '.join(paths[:8])}. "
        "Those are no part of the task: take them out of the files again."
    )


def _ignored(ctx: EffectContext, stamps: Mapping[str, str]) -> list[str]:
    users_own = ignored_at_start(ctx)
    files = (path for path, stamp in stamps.items() if stamp and not as_litter(path))
    return [p for p in files if untracked.is_under(p, users_own) and p not in BRIEFING_FILES]


def _stash(ctx: EffectContext) -> list[str]:
    return ctx.git("stash", "list", "--format=%H").split()
