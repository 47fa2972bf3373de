"""Works out the policy for one command of a run, and has the backend enforce it."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from planrun.config.detect.manifests import small_text
from planrun.config.layers import has_notify_urls, user_file
from planrun.config.settings import Confined
from planrun.errors import PlanrunError
from planrun.repo.lanes.lane_worktree import LaneTree
from planrun.runtime.checkout_paths import checkouts
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.sandbox import agent_state, siblings
from planrun.runtime.sandbox.checkout_code import screens_for
from planrun.runtime.sandbox.choice import backend_for
from planrun.runtime.sandbox.lane_at_checkout import (
    cover_for,
    linked_in_checkout,
    named_in_checkout,
    needed_as_they_are,
)
from planrun.store.paths import state_folder
from planrun.workers.agents.profiles import Agent
from planrun.workers.agents.state_folders import PROJECT_SETTINGS
from planrun.workers.process.handle import Command
from planrun.workers.sandbox import machine
from planrun.workers.sandbox.policy import Policy, rule_for

_RUN_BY_GIT = ("config", "config.worktree", "hooks")


def confined(
    ctx: EffectContext,
    command: Command,
    what: Confined | Agent,
    lane: LaneTree | None,
    *,
    read_only: bool = False,
    scratch: Sequence[Path] = (),
    needs_checkout: bool = False,
    users_own: Sequence[Path] = (),
) -> Command:
    """`command` in the run's sandbox, if it has one. It works in `lane`, or else in its `cwd`.

    `scratch` are folders of planrun's that it writes. With `needs_checkout`, it uses files that
    only the user's checkout has. `users_own` are such files that a check's scripts name.
    """
    agent = what if isinstance(what, Agent) else None
    backend = backend_for(ctx.settings, None if isinstance(what, Agent) else what)
    backend = None if ctx.tries_unconfined else backend
    if lane:
        setup = command.shown if what == "setup" else ""
        siblings.link(lane.path, Path(ctx.run.origin.home) if backend else None, setup)
    if backend is None:
        return command
    env = dict(command.env)
    policy = machine.base_policy(command.cwd, env)
    policy.set("read", guarded(ctx))
    if has_notify_urls():
        policy.set("hidden", [user_file()])
    agent_state.allow(policy, backend, agent, env)
    granted = _grant(ctx, policy)
    if lane:
        _allow_lane(policy, lane, read_only, is_setup=what == "setup")
    elif read_only:
        policy.set("read", [command.cwd])
    else:
        _allow_checkout(ctx, policy)
    policy.set("write", scratch)
    program = shutil.which(command.argv[0], path=env.get("PATH")) or command.argv[0]
    started = [*command.argv, program, os.path.realpath(program)]
    texts = [*started, command.input]
    beside = siblings.linked(lane.path) if lane else []
    env = machine.finish(policy, env, [*texts, *beside])
    if lane and backend.mounts and not (needs_checkout or users_own):
        # What an agent starts is the user's version, and never one that a worker can change.
        home = ctx.run.origin.home
        settings = (small_text(Path(home, name)) for name in PROJECT_SETTINGS)
        fixed = [*((*started, *settings) if agent else ()), *map(str, granted)]
        values = (value for value in env.values() if home in value)
        policy.cover = cover_for(ctx, lane, policy, [*texts, *values], fixed)
    if lane and what == "checks" and not policy.cover:
        said = [*texts, *(value for value in env.values() if ctx.run.origin.home in value)]
        named = [*users_own, *named_in_checkout(ctx, lane.path, said, ())]
        named += linked_in_checkout(ctx, lane.path) if backend.mounts else ()
        needed = [*needed_as_they_are(ctx, policy), *granted]
        policy.screens = screens_for(ctx, needed, named, mounts=backend.mounts)
    return command._replace(env=env, confinement=backend.confine(policy))


def guarded(ctx: EffectContext) -> list[Path]:
    """What stays read-only, even inside a folder that the user has granted."""
    pools = (pool.parent for pool in ctx.paths.lane_pools)
    own = (state_folder(), user_file().parent, user_file(), *pools)
    plan = [Path(ctx.run.origin.plan_outside)] if ctx.run.origin.plan_outside else []
    return [*checkouts(ctx.run.origin), ctx.paths.git_dir, *own, *plan]


def _grant(ctx: EffectContext, policy: Policy) -> list[Path]:
    """Applies the user's `sandbox.write` and `sandbox.read`, and gives those paths."""
    home, settings = Path(ctx.run.origin.home), ctx.settings.sandbox
    write, read = (
        [Path(os.path.realpath(home / os.path.expanduser(path))) for path in paths]
        for paths in (settings.write, settings.read)
    )
    for path in (path for path in write if not os.path.exists(path)):
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PlanrunError(
                f"`sandbox.write` names {path}, which is missing and cannot be made: "
                f"{error.strerror}. Make it, or take it out of {user_file()}, then retry."
            ) from None
    # A grant of `/home` means the home folder too, though that has a rule of its own.
    users_home = Path.home().resolve()
    policy.set("write", [*write, *([users_home] * any(map(users_home.is_relative_to, write)))])
    policy.set("read", [path for path in read if rule_for(path, policy.rules)[1] != "write"])
    return [*write, *read]


def _allow_lane(policy: Policy, lane: LaneTree, read_only: bool, *, is_setup: bool) -> None:
    own = [lane.path, lane.private.folder, lane.outer_config.folder, lane.own_git_dir / "modules"]
    if is_setup:
        # It may clone or link another repository beside the lane.
        own.append(lane.path.parent)
        policy.set("read", (lane.path.parent / name for name in ("lane.json", "lock")))
    policy.set("read" if read_only else "write", own)


def _allow_checkout(ctx: EffectContext, policy: Policy) -> None:
    """Git works here as it does for the user, but nothing is planted for their next session."""
    checkout, task = ctx.checkout, ctx.task
    policy.set("write", [checkout.root, checkout.git_dir])
    with suppress(OSError):
        (checkout.git_dir / "hooks").mkdir(exist_ok=True)
    in_git = (
        folder / name for folder in (checkout.git_dir, checkout.own_git_dir) for name in _RUN_BY_GIT
    )
    owned = [Path(path) for path in task.spec.files] if task else []
    settings = (s for s in PROJECT_SETTINGS if not any(path.is_relative_to(s) for path in owned))
    others = (path for path in checkout.git_dir.glob("worktrees/*") if path != checkout.own_git_dir)
    policy.set("read", [ctx.paths.root, *in_git, *others, *(checkout.root / s for s in settings)])
