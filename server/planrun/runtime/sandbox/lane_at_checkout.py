"""Decides whether a command sees its lane at the checkout's own path.

Then an absolute path in a script, a test or an editable install leads to the lane. But the checkout
is out of sight, so a command that needs one of the user's own files there goes without.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from planrun.repo.lane_worktree import LaneTree
from planrun.runtime.checkout_paths import mentions
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.workers.sandbox.machine import OWN_FILES
from planrun.workers.sandbox.policy import Cover, Policy


def cover_for(
    ctx: EffectContext, lane: LaneTree, policy: Policy, texts: Sequence[str], fixed: Sequence[str]
) -> Cover | None:
    """`texts` may name the checkout for the lane's sake. What `fixed` names must stay as it is."""
    origin = ctx.run.origin
    root, git_dir = Path(origin.home).resolve(), ctx.paths.git_dir
    spared = git_dir if git_dir == root / ".git" else None
    needed = [Path.home(), git_dir, *(p for p, access in policy.rules.items() if access == "write")]
    needed += map(Path, OWN_FILES)
    if any(p.is_relative_to(root) and not (spared and p.is_relative_to(spared)) for p in needed):
        return None
    # setuptools' strict editable install imports from a tree of links in the checkout.
    builds = (root / path for path in ignored_at_start(ctx) if path.endswith("build/"))
    if any(any(folder.glob("__editable__.*")) for folder in builds):
        return None
    for text in {*texts, *fixed}:
        for found in mentions(text, origin, lane.path, os.environ):
            is_in_git = found.relative.parts[:1] == (".git",)
            is_lacking = not os.path.lexists(lane.path / found.relative)
            if not is_in_git and (is_lacking or (text in fixed and found.relative.parts)):
                return None
    return Cover(root, lane.private.folder, spared)
