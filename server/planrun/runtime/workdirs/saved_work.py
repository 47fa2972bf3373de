"""Keeps a task's work as a commit under a ref, where no later step can lose it."""

import re
from dataclasses import replace

from planrun.engine.messages.values import SavedWork
from planrun.engine.state.run import TaskRun
from planrun.repo import history, refs
from planrun.runtime.effect_context import EffectContext


def keep_tree(ctx: EffectContext, task: TaskRun, tree: str, like: SavedWork) -> SavedWork:
    """Commits `tree` on the parent of `like`, which also gives the other fields of the result."""
    message = f"Work on task {task.spec.id}, attempt {task.attempts}\n"
    commit = history.commit_tree(ctx.git, tree, message, like.parent, sign=False)
    ref = f"{ctx.refs}/work/{attempt_name(task)}-{commit[:8]}"
    return replace(like, commit=commit, ref=refs.keep(ctx.git, ref, commit))


def attempt_name(task: TaskRun) -> str:
    """The task's id and attempt, in a form that is valid in a ref."""
    name = re.sub(r"[^A-Za-z0-9]+", "-", task.spec.id).strip("-")[:40]
    return f"{name or 'task'}.{task.attempts}"
