"""Makes the run's branch from the user's HEAD, with the saved plan on it."""

import math
from contextlib import closing
from pathlib import Path

from planrun.engine.messages import effects as fx
from planrun.engine.rules import checkout
from planrun.engine.run_kinds import kind_of
from planrun.errors import PlanrunError
from planrun.repo import history, snapshot, trees
from planrun.repo.git import Git, GitError, nul_separated
from planrun.repo.landing import fast_forward
from planrun.runtime.candidate import commit_message
from planrun.runtime.documents.specs import specs_to_commit
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.effects.accept import commit_plan
from planrun.runtime.plan_file.read import spec_folder
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.runtime.selection.keeping import name_files
from planrun.runtime.selection.rules import Rules
from planrun.runtime.workdirs import choose
from planrun.store.journal import Journal


def prepare(ctx: EffectContext, effect: fx.Prepare) -> fx.Prepared:
    git, origin = ctx.git, ctx.run.origin
    home = Git(Path(origin.home))
    folder = spec_folder(home.folder, origin.plan)
    plans = {origin.plan, *origin.plan_links, *_plans_being_run(ctx)}
    if writing := kind_of(ctx.run).writing:
        plans.add(writing.path)
    changed = [path for path in snapshot.dirty_paths(home) if path not in plans]
    ignored_at_start(ctx)
    # Nobody would want these committed, though git does not ignore them.
    tracked = set(home.paths("ls-files", "-z")) if changed else set()
    new = [path for path in changed if path not in tracked and not path.endswith("/")]
    unfit = Rules(ctx, home, "HEAD", new).reasons()
    companions = [path for path in changed if folder and path.startswith(f"{folder}/")]
    companions += specs_to_commit(ctx, home, changed, tracked)
    companions = [path for path in companions if path not in unfit]
    left_out = () if checkout.lands_as_it_goes(ctx.run) else changed
    dirty = [path for path in left_out if path not in companions]
    if effect.include_changes and dirty:
        if fit := [path for path in dirty if path not in unfit]:
            _commit_users_changes(ctx, fit)
        dirty = [path for path in dirty if path in unfit]
        name_files(ctx, "in-checkout", {path: unfit[path] for path in dirty}, origin.home)

    if (base := history.resolve(git, f"refs/heads/{origin.base_branch}")) is None:
        raise PlanrunError(f"The branch {origin.base_branch} is gone. Restore it, or cancel.")
    entries = {path: _as_on_disk(home, path) for path in companions}
    head = commit_plan(ctx, base, "Save the plan", entries)

    if ctx.run.policy.checks is not None:
        return fx.Prepared(base, head, tuple(dirty))
    return fx.Prepared(base, head, tuple(dirty), choose.showing(ctx, head).detect().commands)


def _as_on_disk(git: Git, path: str) -> trees.Blob | None:
    file = git.folder / path
    if file.is_symlink():
        return trees.Blob(
            trees.LINK, git("hash-object", "-w", "--stdin", stdin=bytes(file.readlink()))
        )
    if not file.is_file():
        return None
    mode = "100755" if file.stat().st_mode & 0o100 else "100644"
    return trees.Blob(mode, trees.store_blob(git, path, file.read_bytes()))


def _plans_being_run(ctx: EffectContext) -> list[str]:
    """The plans with an unfinished run, whose ticks only that run may commit."""
    home = Path(ctx.run.origin.home)
    with closing(Journal(ctx.paths.journal)) as journal:
        plans = [listed.plan for listed in journal.runs(since=math.inf)]
    return [plan.relative_to(home).as_posix() for plan in plans if plan.is_relative_to(home)]


def _commit_users_changes(ctx: EffectContext, paths: list[str]) -> None:
    """Commits the user's uncommitted changes, as they asked, with their hooks."""
    fast_forward.require_branch(ctx.checkout, ctx.run.origin.base_branch)
    listed = nul_separated([history.literal(path) for path in paths])
    named = ("--pathspec-from-file=-", "--pathspec-file-nul")
    message = commit_message.styled(ctx, "HEAD", "Save work in progress", "chore")
    present = [path for path in paths if not path.endswith("/")]
    try:
        ctx.git("update-index", "--add", "--remove", "-z", "--stdin", stdin=nul_separated(present))
        ctx.git.with_hooks()("commit", "--quiet", "--only", "-m", message, *named, stdin=listed)
    except GitError as error:
        raise PlanrunError(
            f"Your changes could not be committed: {error.said}\nCommit them yourself, then resume."
        ) from None
