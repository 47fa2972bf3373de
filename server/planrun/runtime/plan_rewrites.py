"""Merges the user's edits of the plan with those of the tasks that own it."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from planrun.engine.state.plan_marks import marked
from planrun.engine.state.run import PlanRewrite
from planrun.plan.markdown.lines import bare_lines, is_crlf
from planrun.repo.git import Git, GitError
from planrun.runtime.effect_context import EffectContext


class MergedPlan(NamedTuple):
    text: str
    """Where the two sides conflict, it has the task's, whose tick stands for that edit."""
    conflicted: bool


def plan_to_commit(ctx: EffectContext, *more: PlanRewrite) -> str:
    """The plan as the user saved it, with the accepted tasks' edits and `more`."""
    run = ctx.run
    text = run.user_text if run.rewrites else run.plan_text
    return with_rewrites(ctx, text, (*run.rewrites, *more)).text


def with_rewrites(ctx: EffectContext, text: str, rewrites: Iterable[PlanRewrite]) -> MergedPlan:
    conflicted = False
    for rewrite in rewrites:
        # With the same marks on every side, a tick is nobody's edit.
        ours, base, theirs = (marked(ctx.run, side) for side in (text, *rewrite))
        if bare_lines(ours) == bare_lines(base):
            merged = MergedPlan(theirs, False)
        else:
            merged = _merge(ctx.git, ours, base, theirs)
        text = "\r\n".join([*bare_lines(merged.text), ""]) if is_crlf(ours) else merged.text
        conflicted |= merged.conflicted
    return MergedPlan(text, conflicted)


def _merge(git: Git, *sides: str) -> MergedPlan:
    with tempfile.TemporaryDirectory(prefix="planrun-") as folder:
        files = [str(Path(folder, name)) for name in ("ours", "base", "theirs")]
        for file, side in zip(files, sides, strict=True):
            Path(file).write_bytes("\n".join([*bare_lines(side), ""]).encode())
        try:
            return MergedPlan(git.raw("merge-file", "-p", *files).decode(), False)
        except GitError:
            return MergedPlan(git.raw("merge-file", "-p", "--theirs", *files).decode(), True)
