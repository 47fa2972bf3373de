"""Finds what a prompt needs from git and from the working folder."""

from functools import lru_cache
from pathlib import Path

from planrun.engine.rules.checkout import has_own_commits
from planrun.engine.state.run import Run, TaskRun
from planrun.repo import trees
from planrun.repo.git import Git, GitError
from planrun.runtime.plan_file.read import spec_documents
from planrun.runtime.workdirs.base import Workdir
from planrun.workers.agents.prompt_parts.briefing import Facts


def facts_for(workdir: Workdir) -> Facts:
    run, root = workdir.ctx.run, workdir.ctx.checkout.root
    accepted = (task for task in run.tasks.values() if task.verdict)
    found = {task.key: _changed_by(run, task, root) for task in accepted}
    changed = {key: paths for key, paths in found.items() if paths is not None}
    return Facts(spec_documents(workdir.path, run.origin.plan), changed)


def _changed_by(run: Run, task: TaskRun, root: Path) -> list[str] | None:
    """None if git no longer has its commits."""
    if task.entry.conflict:
        # Its commit is a merge, with all of the other side's changes.
        return list(task.entry.conflict.work.conflicts)
    spans = []
    if task.commit and task.candidate and task.candidate.digest:
        spans.append((f"{task.commit}^", task.commit))
    if task.work and has_own_commits(run, task):
        spans.append((task.work.base, task.work.parent))
    try:
        paths = {path for old, new in spans for path in _paths_between(root, old, new)}
    except GitError:
        return None
    return sorted(paths - {run.origin.plan})


@lru_cache(maxsize=4096)
def _paths_between(root: Path, old: str, new: str) -> tuple[str, ...]:
    """Commits never change, so a long run asks git once for each task."""
    return tuple(change.path for change in trees.changes(Git(root), old, new))
