"""Runs checks on a commit."""

from hashlib import sha256
from pathlib import Path
from typing import Literal

from planrun.config.checks import found_no_tests
from planrun.engine import effects as fx
from planrun.engine.values import CheckResult
from planrun.repo import trees
from planrun.runtime.job import OUTPUT_SHOWN_BYTES, Job
from planrun.runtime.lane_site import LaneSite
from planrun.runtime.provisioning import set_up
from planrun.runtime.sites import CheckoutSite, Site
from planrun.store.files import private_folder


def check_head(job: Job, effect: fx.CheckHead) -> fx.Checked:
    commit, commands = effect.commit, job.run.checks
    if all(_pass_record(job, command, commit).exists() for command in commands):
        return fx.Checked(tuple(CheckResult(command, "passed") for command in commands))
    site: Site
    if job.run.origin.in_place and CheckoutSite(job).shows(commit):
        site = CheckoutSite(job)
    else:
        site = LaneSite(job)
        site.show(commit, keep_outputs=False)
        if failed := set_up(site, commit):
            return fx.Checked((failed,))
    return fx.Checked(tuple(plan_check(site, command, commit) for command in commands))


def plan_check(site: Site, command: str, commit: str) -> CheckResult:
    """A pass is remembered, so that a slow suite does not run twice on the same code."""
    record = _pass_record(site.job, command, commit)
    if record.exists():
        return CheckResult(command, "passed")
    result = run_check(site, command, commit, "plan")
    if result.status == "passed" and site.shows_only_the_commit:
        record.touch()
    return result


def run_check(
    site: Site, command: str, commit: str, source: Literal["task", "plan"]
) -> CheckResult:
    job = site.job
    job.say(f"checking: {command}")
    with site.kept_clean(commit) as changed:
        process, ended = job.execute("check", site.shell(command, job.timeout_s))
    output = process.tail("output.log", OUTPUT_SHOWN_BYTES).rstrip()
    if changed:
        why = f"A check may not change tracked files, and it changed {', '.join(changed[:8])}."
        return CheckResult(command, "failed", source, f"{output}\n{why}".lstrip())
    if ended.reason == "exited" and found_no_tests(command, ended.code, output):
        return CheckResult(command, "empty", source, output)
    if ended.ok:
        return CheckResult(command, "passed", source)
    return CheckResult(command, "failed", source, f"{output}\nIt {ended}.".lstrip())


def _pass_record(job: Job, command: str, commit: str) -> Path:
    code = trees.code_digest(job.git, commit, job.run.origin.plan)
    name = sha256(repr((command, code, job.settings.setup)).encode()).hexdigest()
    return private_folder(job.places.run(job.run.origin.id) / "passes") / name
