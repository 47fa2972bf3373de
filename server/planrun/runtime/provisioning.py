"""Gives a lane its own packages, and copies of the user's files that no commit holds."""

import shutil
from hashlib import sha256
from pathlib import Path

from planrun.config.copies import files_to_copy
from planrun.config.lane_setup import LOCK_FILES, detect_setup
from planrun.engine.values import CheckResult
from planrun.engine.verdicts import own_checks, plan_checks
from planrun.repo import history, worktree
from planrun.repo.lane import remove
from planrun.runtime import packages
from planrun.runtime.job import OUTPUT_SHOWN_BYTES
from planrun.runtime.lane_site import LaneSite


def set_up(site: LaneSite, commit: str) -> CheckResult | None:
    """Gives the command that failed, if one did."""
    job = site.job
    _copy_files(site)
    commands = job.settings.setup
    if commands is None:
        search_path = site.base_environment["PATH"]
        own = own_checks(job.run)
        checks = (*plan_checks(job.run, site.detect_checks()), *own)
        commands = detect_setup(site.path, Path(job.run.origin.home), search_path, checks)
    if not commands:
        return None
    locks = site.git("ls-files", "--stage", "--", *(f":(glob)**/{n}" for n in LOCK_FILES))
    stamp = sha256(repr((commands, locks)).encode()).hexdigest()
    if site.record.setup == stamp and all((site.path / p).exists() for p in site.record.installed):
        return None
    site.record.setup = None
    site.lane.save()
    # husky and its kind run `git config`, which would change the user's repository.
    decoy = shutil.copy(job.checkout.git_dir / "config", site.lane.folder / "git-config")
    for command in commands:
        job.say(f"setting up the lane: {command}")
        script = site.shell(command, job.settings.timeout_s, GIT_CONFIG=str(decoy))
        process, ended = job.execute("setup", script)
        if not ended.ok:
            output = process.tail("output.log", OUTPUT_SHOWN_BYTES)
            site.reset(commit)
            return CheckResult(command, "failed", "setup", f"{output}\nIt {ended}.".lstrip())
    site.reset(commit)
    made = worktree.untracked(site.git) - set(site.record.outputs)
    site.record.installed = sorted(p for p in made if not worktree.is_cache_folder(p))
    site.record.unignored = site.digests(worktree.addable(site.git))
    site.record.setup, site.record.packages = stamp, packages.fingerprint(site.git)
    site.lane.save()
    return None


def _copy_files(site: LaneSite) -> None:
    home = Path(site.job.run.origin.home)
    for source in files_to_copy(home, site.job.settings.copy_files):
        relative = source.relative_to(home).as_posix()
        if site.git("ls-files", "--", history.literal(relative)):
            continue
        target = site.path / relative
        target.parent.mkdir(parents=True, exist_ok=True)
        remove(target)
        (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)
        name = f"{relative}/" if source.is_dir() else relative
        if name not in site.record.installed:
            site.record.installed.append(name)
            site.record.unignored = site.digests(worktree.addable(site.git))
            site.lane.save()
