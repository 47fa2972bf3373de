"""Keeps the code in the user's checkout from a check that cannot be shown its lane there.

However the check came by such a path, it then gets the lane's file or fails. What no commit could
hold, such as a virtualenv or a key, stays in reach.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from planrun.repo import untracked
from planrun.repo.git import Git
from planrun.runtime.checkout_paths import BUILT, checkouts
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.sandbox.lane_at_checkout import is_among
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.workers.sandbox.policy import Screen


def screens_for(
    ctx: EffectContext, needed: Sequence[Path], named: Sequence[Path], *, mounts: bool
) -> list[Screen]:
    """All of `needed` stays in reach. `named` are the files there that the check seems to want."""
    origin, screens = ctx.run.origin, []
    roots = [Path(origin.home).resolve()] if mounts else checkouts(origin)
    # Most of a home folder is no part of its repository.
    for root in (root for root in roots if root not in (*needed, Path.home().resolve())):
        wanted, ignored = _inside(root, named), ignored_at_start(ctx)
        if not all(is_among(path.relative_to(root), ignored) for path in wanted):
            # The user may have made it since, to mend this very check.
            ignored = set(untracked.ignored(Git(root)))
        kept = [root / ".git", *_inside(root, needed)]
        own = [path for name in ignored for path in _unless_built(root, name)]
        wanted += [path for path in own if any(map(path.is_relative_to, wanted))]
        screens.append(Screen(root, frozenset((*kept, *own)), (*kept, *wanted)))
    return screens


def _inside(root: Path, paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.is_relative_to(root)]


def _unless_built(root: Path, ignored: str) -> Iterable[Path]:
    """What was built or compiled in the checkout is ignored too, but it is the checkout's code."""
    name = os.path.basename(ignored.rstrip("/"))
    if name in BUILT:
        # The tree of links of a strict editable install, each of which is followed to the lane.
        return (root / ignored).glob("__editable__.*")
    return () if "__pycache__" in ignored or name.endswith(".pyc") else (root / ignored,)
