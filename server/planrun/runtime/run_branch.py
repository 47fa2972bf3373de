"""Moves the run's branch. The journal says where it should stand, not the other way round."""

from contextlib import suppress
from pathlib import Path

from planrun.engine.messages import effects as fx
from planrun.engine.messages.phases import Stage
from planrun.engine.rules import checkout
from planrun.engine.state.plan_marks import marked
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.plan.edits.marks import Mark
from planrun.plan.encoding import decode
from planrun.repo import history, packing, trees
from planrun.repo.queries import committed_text
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.plan_file.read import read_text
from planrun.runtime.plan_rewrites import plan_to_commit
from planrun.runtime.selection.keeping import name_files
from planrun.store.atomic_write import write_atomically
from planrun.store.locks import Lock

PlanEntry = dict[str, trees.Blob | None]
TO_INCLUDE = "to-include"
_MET_OTHERS = "met-others"
_TASKS_TO_A_PACKING = 50


def plan_blob(ctx: EffectContext, commit: str) -> trees.Blob | None:
    return trees.blob_at(ctx.git, commit, ctx.run.origin.plan)


def plan_entry(
    ctx: EffectContext, old: trees.Blob | None, *more: Mark, text: str | None = None
) -> PlanEntry:
    """The plan with the run's marks and `more`, to replace `old`. Empty if git ignores it."""
    origin = ctx.run.origin
    if origin.plan_ignored:
        return {}
    try:
        _, encoding = read_text(Path(origin.home, origin.plan))
    except PlanrunError:
        _, encoding = decode(trees.read_blob(ctx.git, old))
    wanted = plan_to_commit(ctx) if text is None else text
    if text is not None or ctx.run.text_version != ctx.run.recorded_version:
        _require_no_new_secret(ctx, old, wanted)
    content = encoding.encode(marked(ctx.run, wanted, *more))
    if old and b"\r" in content and trees.read_blob(ctx.git, old) == content:
        # Storing it again might change its line ends, and nothing else.
        return {origin.plan: old}
    stored = trees.store_blob(ctx.git, origin.plan, content)
    return {origin.plan: trees.Blob(old.mode if old else "100644", stored)}


def _require_no_new_secret(ctx: EffectContext, old: trees.Blob | None, text: str) -> None:
    if not (secrets := list(ctx.scanner.secrets_in(text))):
        return
    origin = ctx.run.origin
    committed = committed_text(ctx.git.folder, f"refs/heads/{origin.base_branch}", origin.plan)
    committed += decode(trees.read_blob(ctx.git, old))[0]
    for secret in secrets:
        if secret.value not in committed:
            raise PlanrunError(
                f"{origin.plan} now holds {secret.kind} on line {secret.line}, and the run would "
                "commit that. Take it out, or commit the plan yourself, then retry."
            )


def move(ctx: EffectContext, commit: str) -> str:
    """Moves the run's branch to `commit`, and gives the new head.

    It is a compare-and-swap from the head that the journal knows. The commit is written down
    first, so that doing this again after a crash picks the same one.
    """
    git, name = ctx.git, ctx.run.origin.branch
    chosen = ctx.folder / "commit"
    if chosen.exists():
        commit = chosen.read_text()
    write_atomically(chosen, commit.encode())
    fault_point("branch:chosen")
    if ctx.checkout.has_checked_out(name) and commit != history.resolve(git, f"refs/heads/{name}"):
        raise PlanrunError(
            f"The run's branch {name} is checked out, and moving it would leave that checkout "
            "with changes that undo the work. Switch it to another branch, then retry."
        )
    if not history.swap_branch(git, name, commit, ctx.run.head or None):
        # Nothing has checked what somebody else put there, so it is kept, but not yet built on.
        stray = history.resolve(git, f"refs/heads/{name}")
        if stray and takes_in_commits(ctx.run):
            set_aside(ctx, ctx.run.head, stray)
            (ctx.folder / _MET_OTHERS).touch()
        elif stray:
            name_stray(ctx, stray, ctx.keep(f"stray/{stray[:12]}", stray))
        if not history.swap_branch(git, name, commit, stray):
            raise PlanrunError(f"Something else keeps moving {name}. Stop it, then retry.")
    if isinstance(ctx.effect, fx.Accept):
        _pack_now_and_then(ctx, commit)
    return commit


def _pack_now_and_then(ctx: EffectContext, head: str) -> None:
    """Until they are packed, each task's commits hold whole copies of the plan and of trees."""
    if (1 + sum(task.settled for task in ctx.run.tasks.values())) % _TASKS_TO_A_PACKING:
        return
    # Packing only saves space, so the run goes on without it.
    with suppress(PlanrunError, OSError):
        if packing.is_allowed(ctx.git) and (lock := Lock.try_take(ctx.paths.root / "packing.lock")):
            with lock:
                made = (head, f"--glob={ctx.refs}/*", f"^{ctx.run.base}")
                packing.pack(ctx.git, ctx.paths.git_dir, *made)


def takes_in_commits(run: Run) -> bool:
    """A run in place lands each commit at once, which would be before any check of those."""
    return checkout.has_lanes(run) and run.stage is Stage.WORK


def set_aside(ctx: EffectContext, base: str, tip: str) -> None:
    """Keeps what somebody made of the run's head `base`, until a merge takes it in."""
    ctx.keep(f"{TO_INCLUDE}/{base}-{tip}", tip)


def met_others(ctx: EffectContext) -> bool:
    """Whether this effect has set something aside."""
    return (ctx.folder / _MET_OTHERS).exists()


def name_stray(ctx: EffectContext, stray: str, where: str) -> None:
    """Names what somebody else's commits on the run's branch have changed."""
    fork = ctx.git.maybe("merge-base", stray, ctx.run.head or stray)
    if fork != stray:
        paths = [change.path for change in trees.changes(ctx.git, fork or stray, stray)]
        name_files(ctx, "stray", dict.fromkeys(paths or [stray[:7]], ""), where)
