"""Accounts for what a worker in the user's checkout has changed and no commit will hold."""

import os
from collections.abc import Mapping
from pathlib import Path

from planrun.engine.state.run import TaskRun
from planrun.repo import history, snapshot, untracked
from planrun.repo.files import move_out, prune
from planrun.repo.lanes.private_git import ignore_file
from planrun.runtime.checkout_paths import BUILT
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.runtime.selection.keeping import keep_files, name_files
from planrun.runtime.selection.leaks import Leaks
from planrun.runtime.selection.rules import Rules, Selection
from planrun.runtime.test_files import is_source
from planrun.runtime.workdirs import users_files
from planrun.runtime.workdirs.base import AttemptStart
from planrun.workers.process.environment import with_git_config


def untracked_stamps(ctx: EffectContext) -> dict[str, str]:
    """Of every file but packages and caches. Ignored folders such as `.idea` are listed too."""
    folders = (path for path in untracked.ignored(ctx.git) if path.endswith("/"))
    hidden = {".planrun/", *filter(_is_hidden, folders)}
    found = untracked.survey(ctx.git)
    stamps = untracked.stamps(ctx.git.folder, found.files)
    return stamps | dict.fromkeys((*found.repositories, *hidden), "")


def _is_hidden(path: str) -> bool:
    return path.endswith("/") and Path(path).name.startswith(".")


def keep_left_out(
    ctx: EffectContext, task: TaskRun, start: AttemptStart, found: Selection, saved: str
) -> None:
    """An agent's new files are moved out, since the checks would see them. The rest stay."""
    root, before = ctx.git.folder, start.untracked or {}
    now = untracked_stamps(ctx)
    fresh = {path for path in now if before.get(path) != now[path]}
    # The user's tools write in these all the time, so what is new there is not the worker's.
    hidden = set(filter(_is_hidden, before))
    fresh = {path for path in fresh if not untracked.is_under(path, hidden)}
    fresh -= {*start.theirs, ctx.run.origin.plan, *ctx.run.origin.plan_links}
    fresh -= set(ctx.git.paths("ls-tree", "-rz", "--name-only", saved)) if fresh else set()
    not_looked_at = [path for path in fresh if path not in found.left_out and path[-1] != "/"]
    reasons = {p: why for p, why in found.left_out.items() if p in fresh or p in found.leaks}
    reasons |= Rules(ctx, ctx.git, saved, not_looked_at).reasons()
    added = [path for path in reasons if path in fresh and path not in before]
    if task.spec.kind == "agent":
        users_files.keep_what_was_replaced(ctx, before, now)
        was_there = set(before.values()) - {""}
        added = _to_move(ctx, [path for path in added if now[path] not in was_there])
    new = {path: reasons[path] for path in added if task.spec.kind == "agent"}
    name_files(
        ctx, "in-checkout", {p: why for p, why in reasons.items() if p not in new}, str(root)
    )
    keep_files(ctx, "left-out", new, root, ctx.paths.set_aside(ctx.run.origin.id), move_out)
    prune(root, new, before)


def _to_move(ctx: EffectContext, paths: list[str]) -> list[str]:
    """Without those that a program of the user's may have made, such as a database's journal."""
    import psutil

    users_own = ignored_at_start(ctx)
    paths = [path for path in paths if is_source(path) or not untracked.is_under(path, users_own)]
    if not ctx.run.origin.in_place:
        # Such a task is in the checkout for the sake of what it builds or sets up there.
        paths = [path for path in paths if is_source(path) and BUILT.isdisjoint(path.split("/"))]
    running = psutil.process_iter(["open_files"]) if paths else ()
    in_use = {file.path for process in running for file in process.info["open_files"] or ()}
    return [path for path in paths if str(ctx.git.folder / path) not in in_use]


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
    written = None if base == head else history.written_between(ctx.git, base, head)
    if not (leak := written and Leaks(ctx, ctx.git, base).in_commits(written)):
        return ""
    return (
        f"It committed {leak} on your branch. A later commit cannot take that out of the history: "
        f"undo its commits with `git reset {base[:12]}` before anything is pushed."
    )


def ignoring_the_users_files(ctx: EffectContext, env: Mapping[str, str]) -> dict[str, str]:
    """`env`, in which `git add` passes over those files, whatever became of `.gitignore`."""
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    usual = ctx.git.folder / (ctx.git.maybe("config", "--path", "core.excludesFile") or default)
    rules = usual.read_bytes() if usual.is_file() else b""
    (ctx.folder / "ignore").write_bytes(rules + b"\n" + ignore_file(ignored_at_start(ctx)))
    return with_git_config(env, {"core.excludesFile": str(ctx.folder / "ignore")})
