"""Gives a lane its own packages, and copies of the user's files that no commit holds."""

import shutil
from hashlib import sha256
from pathlib import Path

from planrun.config.detect.lane_setup import LOCK_FILES, detect_setup, files_to_copy
from planrun.engine.messages.values import CheckResult
from planrun.engine.rules.verdicts import own_checks, plan_checks
from planrun.repo import history, snapshot
from planrun.repo.lane_worktree import remove
from planrun.runtime.workdirs.base import Workdir, digests
from planrun.runtime.workdirs.lane_files import LaneFiles


def set_up(workdir: Workdir, files: LaneFiles, commit: str) -> CheckResult | None:
    """Runs the setup commands, unless the lane has had them. Gives the one that failed, if any."""
    ctx, record = workdir.ctx, files.record
    _copy_files(files)
    commands = ctx.settings.setup
    if commands is None:
        search_path = workdir.base_environment["PATH"]
        checks = (*plan_checks(ctx.run, workdir.detect_checks()), *own_checks(ctx.run))
        commands = detect_setup(files.path, Path(ctx.run.origin.home), search_path, checks)
    if not commands:
        return None
    locks = files.git("ls-files", "--stage", "--", *(f":(glob)**/{n}" for n in LOCK_FILES))
    stamp = sha256(repr((commands, locks)).encode()).hexdigest()
    if record.setup == stamp and all((files.path / p).exists() for p in record.installed):
        return None
    record.setup = None
    files.lane.save()
    # husky and its kind run `git config`, which would change the user's repository.
    decoy = shutil.copy(ctx.checkout.git_dir / "config", files.lane.folder / "git-config")
    for command in commands:
        ctx.say(f"setting up the lane: {command}")
        script = workdir.shell(command, ctx.settings.timeout_s, GIT_CONFIG=str(decoy))
        ended, output = ctx.execute("setup", script)
        if not ended.ok:
            files.reset(commit)
            return CheckResult(command, "failed", "setup", f"{output}\nIt {ended}.".lstrip())
    files.reset(commit)
    made = snapshot.untracked(files.git) - set(record.outputs)
    record.installed = sorted(p for p in made if not snapshot.is_cache_folder(p))
    record.unignored = digests(files.path, snapshot.addable(files.git))
    record.setup, record.packages = stamp, files.fingerprint_packages()
    files.lane.save()
    return None


def _copy_files(files: LaneFiles) -> None:
    home = Path(files.ctx.run.origin.home)
    for source in files_to_copy(home, files.ctx.settings.copy_files):
        relative = source.relative_to(home).as_posix()
        if files.git("ls-files", "--", history.literal(relative)):
            continue
        target = files.path / relative
        target.parent.mkdir(parents=True, exist_ok=True)
        remove(target)
        (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)
        name = f"{relative}/" if source.is_dir() else relative
        if name not in files.record.installed:
            files.record.installed.append(name)
            files.record.unignored = digests(files.path, snapshot.addable(files.git))
            files.lane.save()
