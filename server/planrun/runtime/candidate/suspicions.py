"""Why a person should see a candidate's diff before it is accepted."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from planrun.config.detect.check_commands import reach_of
from planrun.config.detect.check_files import ChangeTest, governing_change
from planrun.engine.messages.values import SavedWork
from planrun.engine.rules import stated
from planrun.engine.rules.file_ownership import owns
from planrun.engine.state.run import TaskRun
from planrun.plan.verification.commands import use_of_command
from planrun.plan.verification.programs import Use
from planrun.repo import history, trees
from planrun.repo.lanes import drivers
from planrun.repo.lanes.lane_worktree import LaneTree
from planrun.repo.trees import FileChange
from planrun.runtime.candidate import weakened_tests
from planrun.runtime.candidate.git_hooks import Hooks
from planrun.runtime.checkout_paths import point_at_lane
from planrun.runtime.checks.records import Record
from planrun.runtime.effect_context import EffectContext


def suspicions(
    ctx: EffectContext,
    task: TaskRun,
    work: SavedWork,
    changes: list[FileChange],
    onto: str,
    records: Iterable[Record],
    hooks: Hooks,
) -> tuple[str, ...]:
    """A check that the work itself has brought about is not guarded: it weakens nothing."""
    checks = (*task.spec.explicit_checks, *ctx.run.checks)
    runners = (name for r in records if r.result.command in checks for name in r.results.runners)
    of_chosen = _governing(ctx, checks, work.base, runners)
    # The file that a stated probe looks at, or that a stated check lacked, is the work itself.
    own = (c for c in stated.with_those_of(ctx.run, task) if use_of_command(c) is Use.TESTS)
    of_stated = _governing(ctx, own, work.base)
    existing = {change.path for change in changes if change.before}

    def governing(path: str) -> ChangeTest | None:
        return of_chosen(path) or (of_stated(path) if path in existing else None)

    found = weakened_tests.suspicions(
        changes, task.spec.files, governing, partial(trees.text_of, ctx.git)
    )
    lane = hooks.workdir.lane
    unowned = [change for change in changes if not owns(task.spec.files, change.path)]
    found += [
        f"It changes {path}, which decides what your commit hooks do. They ran with that change."
        for path in hooks.users.changed_by(unowned, work.base)
        if not any(f" {path}, " in sentence for sentence in found)
    ]
    found += [
        f"It changes {path}, which git runs as a filter or driver, outside the sandbox."
        for path in (_run_by_git(ctx, lane, unowned, work.base) if lane else ())
    ]
    tests = trees.changes(ctx.git, task.tests.base, task.tests.commit) if task.tests else []
    now = {change.path: change.after for change in changes}
    found += [
        f"The developer changed the tester's {test.path}."
        for test in tests
        if now.get(test.path, test.before) != test.after
    ]
    if task.tests and now == {test.path: test.after for test in tests}:
        found.append("The tester found failures, and the developer changed nothing.")
    if (conflict := task.entry.conflict) and not task.done_by:
        found += [
            f"It resolves the conflict in {path} by dropping one side."
            for path in conflict.work.conflicts
            if trees.blob_at(ctx.git, work.commit, path)
            in (trees.blob_at(ctx.git, side, path) for side in (conflict.head, conflict.theirs))
        ]
    if task.spec.kind == "agent" and not history.is_ancestor(ctx.git, onto, work.parent):
        found.append("It rewrote commits that the run had accepted.")
    return tuple(found)


def changes_a_check(ctx: EffectContext, command: str, since: str, commit: str) -> bool:
    """Whether a script or configuration that decides what the check does has changed."""
    governing = _governing(ctx, [command], since)
    return any(
        judge(trees.text_of(ctx.git, change.before), trees.text_of(ctx.git, change.after))
        for change in trees.changes(ctx.git, since, commit)
        if (judge := governing(change.path))
    )


def _run_by_git(
    ctx: EffectContext, lane: LaneTree, changes: list[FileChange], base: str
) -> list[str]:
    """Git in the user's checkout would run these as soon as they land, even in the landing."""
    if not (found := drivers.drivers_in(lane.private.settings)):
        return []
    commands, at_base = [*found.values()], cache(partial(trees.text_at, ctx.git, base))
    named = drivers.scripts_of(found, ctx.checkout.root)
    named |= reach_of(commands, at_base, every_script=True).scripts
    governing, read = governing_change(commands, at_base), partial(trees.text_of, ctx.git)
    return [
        change.path
        for change in changes
        if change.path in named
        or ((judge := governing(change.path)) and judge(read(change.before), read(change.after)))
    ]


def _governing(
    ctx: EffectContext, checks: Iterable[str], commit: str, runners: Iterable[str] = ()
) -> Callable[[str], ChangeTest | None]:
    """Also follows a check that names the checkout, in whatever spelling."""
    origin, read = ctx.run.origin, cache(partial(trees.text_at, ctx.git, commit))
    respelled = [point_at_lane(check, origin, Path(origin.checkout)) for check in checks]
    return governing_change(respelled, read, runners, origin.checkout)
