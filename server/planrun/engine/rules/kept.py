"""Words for what a run has kept. The user and the next attempt are told the same."""

from collections.abc import Iterable
from dataclasses import replace

from planrun.engine.messages.kept import Kept, KeptCause, LeftOut
from planrun.engine.state.run import Run, TaskRun

FILES_NAMED = 20
"""How many a line names. The log and the report have room for more."""
_WORDS: dict[KeptCause, str] = {
    "left-out": "Not committed: {files}. Kept in {where}",
    "in-checkout": "Not committed, and left as it is in {where}: {files}",
    "replaced": "Ignored files of yours did not stay as they were: {files}. "
    "The earlier versions are in {where}",
    "deleted": "Ignored files of yours were deleted, and planrun has no copy: {files}",
    "stash": "Your stash of changes to {files} was popped or dropped. "
    "Get it back with: git stash store {where}",
    "in-lane-git": "Only in the lane's own git, and not in your repository: {files}. "
    "To see it: git --git-dir={where} log --all --reflog",
    "packages": "Installed by the task and not by `setup`, so removed before the checks: {files}",
    "found": "Found changed in a lane, and not used by the run: {files}. Kept in {where}",
    "check": "Files that appeared or changed during a check are in {where}: {files}",
    "stray": "Somebody committed on the run's branch. Nothing checked that, so it does not land: "
    "{files}. Kept in {where}",
    "staged": "Landing replaced what you had staged of {files}. Kept in {where}",
    "rolled-back": "Rolled back: {files}. Kept in {where}",
    "plan-edit": "A task's edit has landed on {where}, but is not in your copy of {files}. "
    "Take it from `git diff` before you commit that file, or the commit undoes it",
    "refused": "The sandbox kept its agent from {files}. Your own settings can grant more, "
    "under `[sandbox]`",
    "checkout-changed": "Your checkout changed while there was no sandbox. If that was not you, it "
    "was a worker or its tests: {files}",
    "settings-changed": "An agent's settings changed while it ran. If that was not you, look at "
    "them before you next start it: {files}",
}
_MAY_HAVE_COPIES = ("checkout-changed", "settings-changed")


def describe(kept: Kept, most: int | None = None) -> str:
    """`most` limits how many files are named."""
    by_reason: dict[str, list[str]] = {}
    for file in kept.files[:most]:
        path = f"/{file.path}" if kept.cause == "settings-changed" else file.path
        by_reason.setdefault(file.reason, []).append(path)
    parts = [", ".join(paths) + (f" ({why})" if why else "") for why, paths in by_reason.items()]
    more = len(kept.files) - len(kept.files[:most])
    files = "; ".join([*parts, f"and {more} more"] if more else parts)
    said = _WORDS[kept.cause].format(files=files, where=kept.where)
    has_copies = kept.cause in _MAY_HAVE_COPIES and kept.where
    return f"{said}. The earlier versions are in {kept.where}" if has_copies else said


def of_task(run: Run, task: TaskRun) -> list[Kept]:
    return newest(each for each in run.kept if each.task == task.key)


def newest(records: Iterable[Kept]) -> list[Kept]:
    """Without the files that a later attempt of the same task has left out again."""
    seen: set[tuple[str | None, KeptCause, LeftOut]] = set()
    found = []
    for kept in reversed(list(records)):
        files = tuple(f for f in kept.files if (kept.task, kept.cause, f) not in seen)
        seen |= {(kept.task, kept.cause, file) for file in files if kept.task}
        found += [replace(kept, files=files)] if files else []
    return found[::-1]
