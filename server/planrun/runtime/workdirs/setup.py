"""Gives a lane its own packages, and copies of the user's files that no commit holds."""

import shutil
from hashlib import sha256
from pathlib import Path

from planrun.config.detect.copied_files import files_to_copy
from planrun.config.detect.lane_setup import LOCK_FILES, detect_setup
from planrun.engine.messages.values import CheckResult
from planrun.engine.rules.verdicts import own_checks, plan_checks
from planrun.repo import history, snapshot
from planrun.repo.lane_worktree import remove
from planrun.runtime.effect_context import OUTPUT_SHOWN_BYTES
from planrun.runtime.workdirs import packages
from planrun.runtime.workdirs.lane import LaneWorkdir


def set_up(workdir: LaneWorkdir, commit: str) -> CheckResult | None:
    """Gives the command that failed, if one did."""
    ctx = workdir.ctx
    _copy_files(workdir)
    commands = ctx.settings.setup
    if commands is None:
        search_path = workdir.base_environment["PATH"]
        own = own_checks(ctx.run)
        checks = (*plan_checks(ctx.run, workdir.detect_checks()), *own)
        commands = detect_setup(workdir.path, Path(ctx.run.origin.home), search_path, checks)
    if not commands:
        return None
    locks = workdir.git("ls-files", "--stage", "--", *(f":(glob)**/{n}" for n in LOCK_FILES))
    stamp = sha256(repr((commands, locks)).encode()).hexdigest()
    if workdir.record.setup == stamp and all(
        (workdir.path / p).exists() for p in workdir.record.installed
    ):
        return None
    workdir.record.setup = None
    workdir.lane.save()
    # husky and its kind run `git config`, which would change the user's repository.
    decoy = shutil.copy(ctx.checkout.git_dir / "config", workdir.lane.folder / "git-config")
    for command in commands:
        ctx.say(f"setting up the lane: {command}")
        script = workdir.shell(command, ctx.settings.timeout_s, GIT_CONFIG=str(decoy))
        process, ended = ctx.execute("setup", script)
        if not ended.ok:
            output = process.tail("output.log", OUTPUT_SHOWN_BYTES)
            workdir.reset(commit)
            return CheckResult(command, "failed", "setup", f"{output}\nIt {ended}.".lstrip())
    workdir.reset(commit)
    made = snapshot.untracked(workdir.git) - set(workdir.record.outputs)
    workdir.record.installed = sorted(p for p in made if not snapshot.is_cache_folder(p))
    workdir.record.unignored = workdir.digests(snapshot.addable(workdir.git))
    workdir.record.setup, workdir.record.packages = stamp, packages.fingerprint(workdir.git)
    workdir.lane.save()
    return None


def _copy_files(workdir: LaneWorkdir) -> None:
    home = Path(workdir.ctx.run.origin.home)
    for source in files_to_copy(home, workdir.ctx.settings.copy_files):
        relative = source.relative_to(home).as_posix()
        if workdir.git("ls-files", "--", history.literal(relative)):
            continue
        target = workdir.path / relative
        target.parent.mkdir(parents=True, exist_ok=True)
        remove(target)
        (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)
        name = f"{relative}/" if source.is_dir() else relative
        if name not in workdir.record.installed:
            workdir.record.installed.append(name)
            workdir.record.unignored = workdir.digests(snapshot.addable(workdir.git))
            workdir.lane.save()
