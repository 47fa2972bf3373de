"""Gives a lane its own packages, and copies of the user's files that no commit holds."""

import glob
import os
import posixpath
import shutil
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import product
from pathlib import Path

from planrun.config.copied_files import files_to_copy
from planrun.config.detect.manifests import reader
from planrun.config.projects.file_names import LOCK_FILES
from planrun.config.projects.model import Project, Step
from planrun.config.projects.usage import to_set_up
from planrun.engine.messages.check_folders import folder_of
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import CheckResult
from planrun.engine.rules import stated
from planrun.engine.rules.verdicts import own_checks, plan_checks
from planrun.repo import generated, history, untracked
from planrun.repo.files import leads_out, remove
from planrun.runtime.causes.find import cause_of
from planrun.runtime.checkout_paths import point_at_lane
from planrun.runtime.packages import hard_links, lane_packages, npm_copies, yarn_turns
from planrun.runtime.packages.installed_copies import sources_of
from planrun.runtime.sandbox import trouble
from planrun.runtime.sandbox.confine import confined
from planrun.runtime.workdirs.base import Workdir
from planrun.runtime.workdirs.lane_files import LaneFiles
from planrun.workers.process import environment
from planrun.workers.process.handle import Exit


def set_up(workdir: Workdir, files: LaneFiles, commit: str) -> CheckResult | None:
    """Runs the setup commands, unless the lane has had them. Gives the one that failed, if any."""
    ctx, record = workdir.ctx, files.record
    _copy_files(files, commit)
    if not (projects := _projects(workdir)) and not record.setup:
        return None
    commands = [step.command for project in projects for step in project.setup]
    stamp, _, failed_in = (record.setup or "").partition(" ")
    # What failed is tried again at each start, since the user may have installed a program.
    may_stay = not failed_in or (failed_in == ctx.run.origin.id and ctx.run.stage is Stage.WORK)
    is_done = may_stay and stamp == _stamp(files, commands)
    if is_done and all(os.path.lexists(files.path / path) for path in record.made):
        hard_links.replace_once(files.git)
        return None
    record.setup, workdir.failed_setup = None, []
    files.lane.save()
    _uninstall(files)
    for project, is_needed in projects.items():
        for step in project.setup:
            if not (failed := _run(workdir, step)):
                continue
            if not step.optional and (is_needed or _has_changed(files, project, commit)):
                files.show(commit)
                # A worker may come here to mend the setup.
                hard_links.replace_with_copies(files.git)
                return failed
            workdir.failed_setup.append(replace(failed, optional=True))
            if not step.optional:
                break
    files.reset(commit)
    found = untracked.survey(files.git, skip={*record.built, *record.copied})
    hard_links.replace_with_copies(files.git)
    made = (*found.files, *found.repositories, *found.folders_of("packages"))
    record.made = untracked.stamps(files.path, made)
    record.restamp(files.path)
    manifests = files.git.paths("ls-files", "-z", "--", ":(glob)**/package.json")
    record.sources = sources_of(files.path, found.folders_of("packages"), manifests)
    stamp = _stamp(files, commands)
    record.setup = f"{stamp} {ctx.run.origin.id}" if workdir.failed_setup else stamp
    record.packages = lane_packages.fingerprint(files.git)
    files.lane.save()
    files.renew_private_git(commit)
    return None


def _stamp(files: LaneFiles, commands: list[str]) -> str:
    """A digest of all that decides what setup installs."""
    sources, plan = files.record.sources, files.ctx.run.origin.plan
    paths = [*_lock_files(""), *(f":(literal){source}" for source in sources)]
    paths += [f":(exclude,literal){plan}"] if plan else []
    return sha256(
        repr((commands, files.git("ls-files", "--stage", "--", *paths))).encode()
    ).hexdigest()


def _uninstall(files: LaneFiles) -> None:
    """An installer would leave a package that the manifest has lost, or an outdated copy.

    It would also take one for whole that a stopped setup left half-written.
    """
    record = files.record
    builds = {f"{posixpath.normpath(f'{source}/build')}/" for source in record.sources}
    found = untracked.survey(files.git, skip={*record.built, *record.copied})
    remove(environment.own_bun_cache(files.path))
    for path in (
        path
        for path in {*record.made, *found.folders_of("packages")}
        if not leads_out(files.path, path)
    ):
        is_installed = path.endswith("/") and generated.kind_of(files.path, path[:-1]) == "packages"
        is_users = any(each.startswith(path) for each in record.copied)
        if (is_installed and not is_users) or untracked.is_under(path, builds):
            remove(files.path / path)
    # uv builds a folder again only if one of these is newer than its last build.
    for source, name in product(record.sources, ("pyproject.toml", "setup.py")):
        with suppress(OSError):
            os.utime(files.path / source / name, follow_symlinks=False)


def _projects(workdir: Workdir) -> dict[Project, bool]:
    """Those with a setup, and whether the run cannot do without it."""
    run, given = workdir.ctx.run, workdir.ctx.settings.setup
    if given is not None:
        return {Project("", tuple(Step(each, "setup") for each in given)): True} if given else {}
    found = workdir.detect()
    checks = (*plan_checks(run, found.commands), *own_checks(run))
    of_tasks = (each.command for task in run.tasks.values() for each in task.spec.stated_checks)
    return to_set_up(found, checks, reader(workdir.path), (*stated.of_plan(run), *of_tasks))


def _run(workdir: Workdir, step: Step) -> CheckResult | None:
    ctx, command = workdir.ctx, step.command
    ctx.say(f"setting up the lane: {command}")
    if npm_copies.copy_from_a_lane(workdir.ctx, workdir.path, command):
        return None
    in_lane = point_at_lane(command, ctx.run.origin, workdir.path)

    def run() -> tuple[Exit, str]:
        script = workdir.shell(in_lane, ctx.settings.timeout_s)._replace(shown=command)
        script = script._replace(env=environment.for_setup(script.env, os.environ))
        with yarn_turns.turn_for(ctx, command):
            return ctx.execute("setup", confined(ctx, script, "setup", workdir.lane))

    ended, output = run()
    if ended.ok:
        npm_copies.offer(workdir.ctx, workdir.path, command)
        return None
    cause = cause_of(ctx, workdir.path, workdir.environment(folder_of(command)), command, output)
    output = f"{output}\nIt {ended}.".lstrip()
    failed = CheckResult(command, "failed", "setup", output, optional=step.optional, cause=cause)
    return trouble.with_blame(ctx, failed, lambda: run()[0].ok)


def _has_changed(files: LaneFiles, project: Project, commit: str) -> bool:
    """Whether the run has changed what the project installs, and so may be what broke it."""
    start, locks = files.ctx.run.snapshot or commit, _lock_files(project.folder)
    return bool(files.git("diff-tree", "-r", "--name-only", start, commit, "--", *locks))


def _lock_files(folder: str) -> list[str]:
    return [f":(glob){posixpath.join(glob.escape(folder), '**', name)}" for name in LOCK_FILES]


def _copy_files(files: LaneFiles, commit: str) -> None:
    home, record, names = Path(files.ctx.run.origin.home), files.record, set[str]()

    def copy(source: str, target: str) -> None:
        if not leads_out(files.path, target):
            remove(Path(target))
            shutil.copy2(source, target)

    for source in files_to_copy(home, files.ctx.settings.copy_files):
        relative = source.relative_to(home).as_posix()
        if files.git("ls-files", "--", history.literal(relative)):
            continue
        target = files.path / relative
        if leads_out(files.path, relative) or (source.is_dir() and target.is_symlink()):
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            # What a shell step has added to the folder stays.
            shutil.copytree(source, target, copy_function=copy, dirs_exist_ok=True)
        else:
            copy(str(source), str(target))
        names.add(f"{relative}/" if source.is_dir() else relative)
    found = untracked.survey(files.git) if names else untracked.Untracked()
    ours = (path for path in (*found.files, *found.repositories) if untracked.is_under(path, names))
    copied = untracked.stamps(files.path, (path for path in ours if (home / path).exists()))
    if copied != record.copied:
        record.copied = copied
        files.lane.save()
        files.renew_private_git(commit)
        files.sweep()
