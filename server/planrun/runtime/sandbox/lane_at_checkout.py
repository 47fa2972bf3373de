"""Decides whether a command sees its lane at the checkout's own path.

Then an absolute path in a script, a test or an editable install leads to the lane. But the checkout
is out of sight, so a command that needs one of the user's own files there goes without.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from planrun.repo import untracked
from planrun.repo.lanes.lane_worktree import LaneTree
from planrun.runtime.checkout_paths import mentions
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.workers.sandbox.machine import OWN_FILES
from planrun.workers.sandbox.policy import Cover, Policy


def cover_for(
    ctx: EffectContext, lane: LaneTree, policy: Policy, texts: Sequence[str], fixed: Sequence[str]
) -> Cover | None:
    """`texts` may name the checkout for the lane's sake. What `fixed` names must stay as it is."""
    root, git_dir = Path(ctx.run.origin.home).resolve(), ctx.paths.git_dir
    holds_git = git_dir == root / ".git"
    needed = needed_as_they_are(ctx, policy)
    if any(path.is_relative_to(root) and path != lane.own_git_dir / "modules" for path in needed):
        return None
    if linked_in_checkout(ctx, lane.path) or any(named_in_checkout(ctx, lane.path, texts, fixed)):
        return None
    spared = lane.private.show_as_a_mount_point()
    return Cover(root, lane.private.folder, tuple(spared) if holds_git else ())


def needed_as_they_are(ctx: EffectContext, policy: Policy) -> list[Path]:
    """What a command cannot do without, wherever it lies. The checkout's `.git` is left out."""
    root, git_dir = Path(ctx.run.origin.home).resolve(), ctx.paths.git_dir
    needed = [Path.home(), *map(Path, OWN_FILES), *([] if git_dir == root / ".git" else [git_dir])]
    return needed + [path for path, access in policy.rules.items() if access == "write"]


def linked_in_checkout(ctx: EffectContext, lane: Path) -> list[Path]:
    """The ignored files that a setup has linked to, and the links of a strict editable install."""
    root, ignored = Path(ctx.run.origin.home).resolve(), ignored_at_start(ctx)
    builds = (root / path for path in ignored if path.endswith("build/"))
    targets = (Path(os.path.realpath(link)) for link in _links_near_the_top(lane))
    inside = (path.relative_to(root) for path in targets if path.is_relative_to(root))
    return [tree for folder in builds for tree in folder.glob("__editable__.*")] + [
        root / path for path in inside if is_among(path, ignored)
    ]


def is_among(path: Path, ignored: Collection[str]) -> bool:
    return any(untracked.is_under(f"{path}{end}", ignored) for end in ("", "/"))


def _links_near_the_top(folder: Path | str, depth: int = 2) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                yield entry.path
            elif depth > 1 and entry.is_dir() and entry.name not in (".git", "node_modules"):
                yield from _links_near_the_top(entry.path, depth - 1)


def named_in_checkout(
    ctx: EffectContext, lane: Path, texts: Sequence[str], fixed: Sequence[str]
) -> Iterator[Path]:
    """The files there that `fixed` names, and those that `texts` name and the lane lacks."""
    for text in {*texts, *fixed}:
        for found in mentions(text, ctx.run.origin, lane, os.environ):
            if found.relative.parts[:2] == (".git", "planrun") or not found.relative.parts:
                continue
            if text in fixed or not os.path.lexists(lane / found.relative):
                yield found.root / found.relative
