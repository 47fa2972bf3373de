"""Gives a lane its own packages, and copies of the user's files that no commit holds."""

import os
import shutil
from hashlib import sha256
from pathlib import Path

from planrun.config.detect.lane_setup import LOCK_FILES, detect_setup, files_to_copy
from planrun.engine.messages.values import CheckResult
from planrun.engine.rules.verdicts import own_checks, plan_checks
from planrun.repo import history, untracked
from planrun.repo.files import remove
from planrun.runtime.checkout_paths import point_at_lane
from planrun.runtime.workdirs import lane_packages
from planrun.runtime.workdirs.base import Workdir
from planrun.runtime.workdirs.lane_files import LaneFiles


def set_up(workdir: Workdir, files: LaneFiles, commit: str) -> CheckResult | None:
    """Runs the setup commands, unless the lane has had them. Gives the one that failed, if any."""
    ctx, record = workdir.ctx, files.record
    _copy_files(files, commit)
    commands = ctx.settings.setup
    if commands is None:
        search_path = workdir.base_environment["PATH"]
        checks = (*plan_checks(ctx.run, workdir.detect_checks()), *own_checks(ctx.run))
        commands = detect_setup(files.path, Path(ctx.run.origin.home), search_path, checks)
    if not commands:
        return None
    locks = files.git("ls-files", "--stage", "--", *(f":(glob)**/{n}" for n in LOCK_FILES))
    stamp = sha256(repr((commands, locks)).encode()).hexdigest()
    if record.setup == stamp and all(os.path.lexists(files.path / p) for p in record.made):
        return None
    record.setup, timeout_s = None, ctx.settings.timeout_s
    files.lane.save()
    for command in commands:
        ctx.say(f"setting up the lane: {command}")
        script = workdir.shell(point_at_lane(command, ctx.run.origin, files.path), timeout_s)
        ended, output = ctx.execute("setup", script._replace(shown=command))
        if not ended.ok:
            files.show(commit)
            return CheckResult(command, "failed", "setup", f"{output}\nIt {ended}.".lstrip())
    files.reset(commit)
    found = untracked.survey(files.git, skip={*record.built, *record.copied})
    made = (*found.files, *found.repositories, *found.folders_of("packages"))
    record.made = untracked.stamps(files.path, made)
    record.restamp(files.path)
    record.setup, record.packages = stamp, lane_packages.fingerprint(files.git)
    files.lane.save()
    files.renew_private_git(commit)
    return None


def _copy_files(files: LaneFiles, commit: str) -> None:
    home, record, names = Path(files.ctx.run.origin.home), files.record, set[str]()
    for source in files_to_copy(home, files.ctx.settings.copy_files):
        relative = source.relative_to(home).as_posix()
        if files.git("ls-files", "--", history.literal(relative)):
            continue
        target = files.path / relative
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            # What a shell step has added to the folder stays.
            shutil.copytree(source, target, copy_function=_replace, dirs_exist_ok=True)
        else:
            _replace(str(source), str(target))
        names.add(f"{relative}/" if source.is_dir() else relative)
    found = untracked.survey(files.git) if names else untracked.Untracked()
    ours = (path for path in (*found.files, *found.repositories) if untracked.is_under(path, names))
    copied = untracked.stamps(files.path, (path for path in ours if (home / path).exists()))
    if copied != record.copied:
        record.copied = copied
        files.lane.save()
        files.renew_private_git(commit)
        files.sweep()


def _replace(source: str, target: str) -> None:
    remove(Path(target))
    shutil.copy2(source, target)
