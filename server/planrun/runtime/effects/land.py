"""Land and Archive: the effects that move the user's branch."""

import time
from contextlib import closing
from pathlib import Path, PurePosixPath

from planrun.engine.messages import effects as fx
from planrun.engine.rules import checkout
from planrun.engine.state.plan_marks import marked
from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.repo import history, trees
from planrun.repo.landing import fast_forward
from planrun.repo.landing.cut_off import CutOff, take_back
from planrun.runtime import run_branch
from planrun.runtime.candidate import commit_message
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.joining import users_commits
from planrun.runtime.joining.arrival import arrival
from planrun.runtime.joining.join import users_tip
from planrun.runtime.joining.pull import pulled
from planrun.runtime.opened.save import name_late_changes
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import plan_path, read_text
from planrun.runtime.plan_rewrites import with_rewrites
from planrun.runtime.selection.keeping import name_files
from planrun.store.journal import Journal
from planrun.store.locks import Lock
from planrun.store.paths import claim_file

_EDITOR_PATIENCE_S = 3.0


def land(ctx: EffectContext, effect: fx.Land) -> fx.Outcome:
    run, git, origin = ctx.run, ctx.git, ctx.run.origin
    sources = _taken_from_checkout(ctx)
    try:
        take_back(ctx.checkout, ctx.paths.run(origin.id))
        tip = users_tip(ctx)
        if users_commits.waiting(ctx):
            return fx.BaseMoved()
        if not (found := arrival(run, effect.commit, tip)):
            fast_forward.require_branch(ctx.checkout, origin.base_branch)
            plan, target = origin.plan if origin.home == origin.checkout else None, effect.commit
            lineage = ((run.footing, tip), (tip, target))
            if effect.by_pulling:
                target, found = pulled(ctx, effect.commit, tip)
                # Others may have edited it too, which only git can bring into the file.
                plan = None if _is_as_committed(ctx, tip) else plan
            elif not all(history.is_ancestor(git, older, newer) for older, newer in lineage):
                return fx.BaseMoved()
            _fast_forward(ctx, tip, target, plan, sources)
            fault_point("land:merged")
    except (fast_forward.InTheWay, CutOff) as error:
        raise type(error)(f"The run has not landed. {error} Then land it.") from None
    stray = history.resolve(git, f"refs/heads/{origin.branch}") if origin.in_place else None
    if stray and stray != run.head and not history.is_ancestor(git, stray, users_tip(ctx)):
        run_branch.name_stray(ctx, stray, origin.branch)
    if ctx.checkout.branch() == origin.base_branch:
        fast_forward.catch_up(ctx.checkout, origin.plan, sources)
        _catch_plan_up(ctx, tip if tip != effect.commit else run.landed or run.base)
    name_late_changes(ctx)
    return fx.Landed(landed_as=None if found == effect.commit else found)


def _fast_forward(
    ctx: EffectContext, tip: str, target: str, plan: str | None, sources: list[str]
) -> None:
    def keep(path: str, blob: trees.Blob) -> None:
        ref = ctx.keep(f"staged/{blob.id}", blob.id)
        if path != plan:
            name_files(ctx, "staged", {path: ""}, ref)

    own = ctx.paths.run(ctx.run.origin.id)
    fast_forward.fast_forward(
        ctx.checkout, tip, target, plan, sources, keep_staged=keep, folder=own
    )


def _taken_from_checkout(ctx: EffectContext) -> list[str]:
    """The unlanded commits that were made of files lying uncommitted in the checkout."""
    run = ctx.run
    snapshot = [run.snapshot] if run.snapshot != run.base and run.landed is None else []
    return snapshot + [task.work.commit for task in checkout.awaiting_a_commit(run) if task.work]


def _catch_plan_up(ctx: EffectContext, old_tip: str) -> None:
    """Updates the plan on disk, which a landing passes over.

    It is behind when a task owned the plan, or when the user stashed or discarded the ticks.
    """
    run, path = ctx.run, plan_path(ctx.run)
    if run.origin.plan_ignored or run.origin.home != run.origin.checkout or not path.is_file():
        return
    rewrites = run.unlanded_rewrites
    if (claim := Lock.try_take(claim_file(path))) is None:
        if rewrites:
            _name_split(ctx, "it is open in an editor")
        return
    with claim:
        text, encoding = read_text(path)
        is_unedited = _is_as_committed(ctx, old_tip)
        ticked = (
            marked(run, text) if is_unedited and not write_marks.is_left_unsaved(path) else text
        )
        merged = with_rewrites(ctx, ticked, rewrites)
        wanted = ticked if merged.conflicted else merged.text
        is_written = wanted == text or write_marks.replace_text(path, encoding, text, wanted)
    if merged.conflicted:
        _name_split(ctx, "your edits conflict with it")
    elif rewrites and not is_written:
        _name_split(ctx, "it could not be written")


def _is_as_committed(ctx: EffectContext, commit: str) -> bool:
    blob = trees.blob_at(ctx.git, commit, ctx.run.origin.plan)
    return blob is not None and blob.id == ctx.git.maybe("hash-object", "--", ctx.run.origin.plan)


def _name_split(ctx: EffectContext, why: str) -> None:
    name_files(ctx, "plan-edit", {ctx.run.origin.plan: why}, ctx.run.origin.base_branch)


def archive(ctx: EffectContext) -> fx.Landed:
    """Moves a finished plan into `completed/`, in a commit of its own on the user's branch."""
    git, origin = ctx.git, ctx.run.origin
    old = PurePosixPath(origin.plan)
    new = str(old.parent / "completed" / old.name)
    source, target = plan_path(ctx.run), Path(origin.home, new)
    # A plan outside the repository stays where the tool that wrote it expects it.
    if old.parent.name == "completed" or origin.plan_outside:
        return fx.Landed()
    take_back(ctx.checkout, ctx.paths.run(origin.id))
    fast_forward.require_branch(ctx.checkout, origin.base_branch)
    if source.exists():
        if target.exists():
            raise PlanrunError(f"{new} exists already.")
        _await_ticks(ctx)
        # The user's own file is moved, so any edits of theirs go with it.
        target.parent.mkdir(exist_ok=True)
        source.rename(target)
    tip = git("rev-parse", "HEAD")
    if blob := trees.blob_at(git, tip, origin.plan):
        moved = {origin.plan: None, new: blob}
        message = commit_message.bookkeeping(ctx, tip, f"Archive the plan: {ctx.run.title}")
        commit = history.commit_tree(git, trees.tree_with(git, tip, moved), message, tip)
        sources = [commit] if origin.home == origin.checkout else []
        _fast_forward(ctx, tip, commit, None, sources)
    return fx.Landed(new)


def _await_ticks(ctx: EffectContext) -> None:
    """Waits for an editor to save its ticks, which the move would leave behind."""
    gives_up_at = time.monotonic() + _EDITOR_PATIENCE_S
    with closing(Journal(ctx.paths.journal)) as journal:
        while write_marks.pending(ctx.run, journal.mirrored(ctx.run.origin.id)):
            if time.monotonic() > gives_up_at:
                raise PlanrunError(
                    "It has unsaved ticks in an editor. Save it and move it yourself."
                )
            time.sleep(0.05)
