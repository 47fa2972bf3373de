"""Notices changes to what no sandbox guards, and keeps the earlier versions.

Nothing is put back, since the user may have made the change.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from planrun.engine.messages.kept import KeptCause
from planrun.repo import history, snapshot, untracked
from planrun.repo.files import copy_small, move_out, remove
from planrun.repo.git import Git
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.sandbox.agent_state import unguarded_settings
from planrun.runtime.sandbox.choice import backend_for
from planrun.runtime.selection.by_name import as_litter
from planrun.runtime.selection.keeping import keep_files, name_files
from planrun.store.atomic_write import write_atomically
from planrun.workers.agents.profiles import Agent

Look = Callable[[], tuple[Iterable[str], str]]
"""Gives the paths to watch, and the commit that holds all others as they are."""


def watching_checkout(ctx: EffectContext) -> AbstractContextManager[None]:
    """Around an effect in a lane, if no sandbox works and the user wants one."""
    if ctx.settings.sandbox.mode == "off" or backend_for(ctx.settings):
        return nullcontext()
    origin, git = ctx.run.origin, Git(Path(ctx.run.origin.home))

    def look() -> tuple[Iterable[str], str]:
        ignored = (p for p in untracked.ignored(git) if not (p.endswith("/") or as_litter(p)))
        paths = {*snapshot.dirty_paths(git), *ignored} - {origin.plan, *origin.plan_links}
        return paths, history.resolve(git, "HEAD") or ""

    return _watching(ctx, "checkout-changed", git.folder, look)


def watching_settings(ctx: EffectContext, agent: Agent) -> AbstractContextManager[None]:
    backend = backend_for(ctx.settings)
    places = list(unguarded_settings(backend, agent, os.environ)) if backend else []

    def look() -> tuple[Iterable[str], str]:
        # Agents keep their own downloads deeper in these folders.
        inside = (file for place in places for each in ("*", "*/*") for file in place.glob(each))
        files = (file for file in (*places, *inside) if file.is_file() or file.is_symlink())
        return [str(file.relative_to("/")) for file in files if not _is_the_agents_own(file)], ""

    return _watching(ctx, "settings-changed", Path("/"), look) if places else nullcontext()


def _is_the_agents_own(file: Path) -> bool:
    return "plugins" in file.parts[-3:] or ".system" in file.parts or file.name == ".claude.json"


@contextmanager
def _watching(ctx: EffectContext, cause: KeptCause, root: Path, look: Look) -> Iterator[None]:
    """After a crash, the first look is still the one that counts."""
    record, copies = ctx.folder / f"{cause}.json", ctx.folder / cause
    if not record.exists():
        paths, head = look()
        stamps = dict.fromkeys(paths, "") | untracked.stamps(root, paths)
        copy_small(root, stamps, copies)
        write_atomically(record, json.dumps([stamps, head]).encode())
    try:
        yield
    finally:
        (before, old_head), (paths, head) = json.loads(record.read_text()), look()
        now = untracked.stamps(root, before)
        changed = {path for path in before if now.get(path, "") != before[path]}
        changed.update(path for path in paths if path not in before)
        if old_head and head and old_head != head:
            committed = Git(root).paths("diff", "--name-only", "-z", old_head, head, "--")
            changed.update(set(committed) - {*before, ctx.run.origin.plan})
        changed -= {f.path for kept in ctx.all_kept() if kept.cause == cause for f in kept.files}
        copied = {path: "" for path in changed if os.path.lexists(copies / path)}
        keep_files(ctx, cause, copied, copies, ctx.paths.set_aside(ctx.run.origin.id), move_out)
        name_files(ctx, cause, dict.fromkeys(changed - copied.keys(), ""), "")
        remove(copies)
