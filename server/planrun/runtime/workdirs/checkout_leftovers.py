"""Accounts for what a worker in the user's checkout has changed and no commit will hold."""

import os
from collections.abc import Mapping
from pathlib import Path

from planrun.engine.state.run import TaskRun
from planrun.repo import snapshot, trees, untracked
from planrun.repo.files import move_out, prune
from planrun.repo.private_git import ignore_file
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.runtime.selection.keeping import keep_files, name_files
from planrun.runtime.selection.rules import Rules, Selection
from planrun.runtime.workdirs.base import AttemptStart


def untracked_stamps(ctx: EffectContext) -> dict[str, str]:
    """Without the ignored folders such as `.idea`, to which the user's tools write all the time."""
    folders = (path for path in untracked.ignored(ctx.git) if path.endswith("/"))
    hidden = {".planrun/", *(path for path in folders if Path(path).name.startswith("."))}
    found = untracked.survey(ctx.git, skip=hidden)
    return untracked.stamps(ctx.git.folder, found.files) | dict.fromkeys(found.repositories, "")


def keep_left_out(
    ctx: EffectContext, task: TaskRun, start: AttemptStart, found: Selection, saved: str
) -> None:
    """An agent's new files leave a run in place, whose checks would see them. The rest stay."""
    root, before = ctx.git.folder, start.untracked or {}
    fresh = {path for path, stamp in untracked_stamps(ctx).items() if before.get(path) != stamp}
    fresh -= {*start.theirs, ctx.run.origin.plan}
    fresh -= set(ctx.git.paths("ls-tree", "-rz", "--name-only", saved)) if fresh else set()
    not_looked_at = [path for path in fresh if path not in found.left_out and path[-1] != "/"]
    reasons = {p: why for p, why in found.left_out.items() if p in fresh or p in found.leaks}
    reasons |= Rules(ctx, ctx.git, saved).reasons(not_looked_at)
    moves = task.spec.kind == "agent" and ctx.run.origin.in_place
    new = {p: why for p, why in reasons.items() if moves and p in fresh and p not in before}
    name_files(ctx, "left-out", {p: why for p, why in reasons.items() if p not in new}, str(root))
    aside = ctx.paths.set_aside(ctx.run.origin.id) / str(ctx.effect_id)
    keep_files(ctx, "left-out", new, root, aside, move_out)
    prune(root, new, before)


def overlooked_versions(ctx: EffectContext) -> dict[str, str]:
    """The id of each file that git was told not to look at, as it is on disk."""
    flagged = snapshot.overlooked(ctx.git)
    return {path: ctx.git.maybe("hash-object", "--", path) or "" for path in flagged}


def hidden_changes(ctx: EffectContext, theirs: Mapping[str, str], saved: str) -> list[str]:
    """`theirs` are the overlooked files as the user had them."""
    return [
        path
        for path, now in overlooked_versions(ctx).items()
        if now != theirs.get(path) and now != ctx.git.maybe("rev-parse", f"{saved}:{path}")
    ]


def leak_in_own_commits(ctx: EffectContext, base: str, head: str) -> str:
    """Why the attempt fails, if the worker has itself committed a secret or an ignored file."""
    rules = Rules(ctx, ctx.git, base)
    for change in trees.changes(ctx.git, base, head):
        if change.after and (why := rules.leak_in(change.path, is_new=not change.before)):
            return (
                f"It committed {change.path} on your branch: {why}. "
                "Take that commit back before anything is pushed."
            )
    return ""


def ignoring_the_users_files(ctx: EffectContext) -> dict[str, str]:
    """Variables by which `git add` passes over those files, whatever became of `.gitignore`."""
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    usual = ctx.git.folder / (ctx.git.maybe("config", "--path", "core.excludesFile") or default)
    rules = usual.read_bytes() if usual.is_file() else b""
    (ctx.folder / "ignore").write_bytes(rules + b"\n" + ignore_file(ignored_at_start(ctx)))
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    return {
        "GIT_CONFIG_COUNT": str(count + 1),
        f"GIT_CONFIG_KEY_{count}": "core.excludesFile",
        f"GIT_CONFIG_VALUE_{count}": str(ctx.folder / "ignore"),
    }
